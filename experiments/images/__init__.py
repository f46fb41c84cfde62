"""Images and video: agreement with PyTorch, speed, memory, and accuracy on Caltech and CamVid."""
