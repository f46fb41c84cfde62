"""The proposals, the flags and the accuracy of the page, with a simulated user."""
