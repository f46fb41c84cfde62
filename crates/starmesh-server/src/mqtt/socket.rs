//! A connection, with or without TLS.

use tokio::io::{AsyncRead, AsyncWrite};

pub(super) trait Socket: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Socket for T {}
