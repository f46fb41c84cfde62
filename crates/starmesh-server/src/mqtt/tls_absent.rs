//! TLS in a build without it.

use std::io;
use std::path::Path;

use tokio::net::TcpStream;

use super::socket::Socket;

pub(super) enum Tls {}

impl Tls {
    pub(super) fn new(_: Option<&Path>) -> Result<Self, String> {
        Err("this build has no TLS; build with the cargo feature `tls`".into())
    }

    pub(super) async fn secure(&self, _: &str, _: TcpStream) -> io::Result<Box<dyn Socket>> {
        match *self {}
    }
}
