//! One connection to the broker, as packets.

use std::io;
use std::time::Duration;

use bytes::BytesMut;
use rumqttc::{ConnAck, Connect, ConnectReturnCode, Login, Packet};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::timeout;

use super::Mqtt;
use super::socket::Socket;
use super::tls::Tls;

/// The protocol's largest packet. A lower limit would end the connection at each redelivery.
const PACKET_BYTES: usize = (1 << 28) - 1;
pub(super) const KEEP_ALIVE: Duration = Duration::from_secs(15);
const CONNECTING: Duration = Duration::from_secs(10);

pub(super) struct Wire {
    reader: tokio::io::ReadHalf<Box<dyn Socket>>,
    writer: tokio::io::WriteHalf<Box<dyn Socket>>,
    received: BytesMut,
    unsent: BytesMut,
    is_flushed: bool,
}

impl Wire {
    /// Joins the session that the broker keeps, and says whether there was one.
    pub(super) async fn connect(settings: &Mqtt, tls: Option<&Tls>) -> io::Result<(Self, bool)> {
        let connect = async {
            let host = settings.host.trim_matches(['[', ']']);
            let socket = TcpStream::connect((host, settings.port)).await?;
            socket.set_nodelay(true)?;
            let (reader, writer) = tokio::io::split(match tls {
                Some(tls) => tls.secure(host, socket).await?,
                None => Box::new(socket),
            });
            let mut wire =
                Self { reader, writer, received: BytesMut::new(), unsent: BytesMut::new(), is_flushed: true };
            let mut hello = Connect::new(&settings.prefix);
            (hello.clean_session, hello.keep_alive) = (false, KEEP_ALIVE.as_secs() as u16);
            hello.login = settings.credentials.as_ref().map(|(user, password)| Login::new(user, password));
            wire.send(&Packet::Connect(hello))?;
            match wire.next().await? {
                Packet::ConnAck(ConnAck { code: ConnectReturnCode::Success, session_present }) => {
                    Ok((wire, session_present))
                }
                Packet::ConnAck(ConnAck { code, .. }) => {
                    Err(io::Error::other(format!("it refused: {code:?}")))
                }
                _ => Err(io::Error::other("it does not answer as an MQTT broker")),
            }
        };
        timeout(CONNECTING, connect).await?
    }

    /// Queues a packet, which leaves while [`next`](Self::next) is awaited.
    pub(super) fn send(&mut self, packet: &Packet) -> io::Result<()> {
        // The codec wants a buffer that starts with its packet.
        let mut bytes = BytesMut::with_capacity(packet.size());
        packet.write(&mut bytes, PACKET_BYTES).map_err(io::Error::other)?;
        self.unsent.extend_from_slice(&bytes);
        self.is_flushed = false;
        Ok(())
    }

    /// Writes and reads at once, since the broker may do neither until the other is done. Cancelling loses nothing.
    pub(super) async fn next(&mut self) -> io::Result<Packet> {
        loop {
            match Packet::read(&mut self.received, PACKET_BYTES) {
                Err(rumqttc::Error::InsufficientBytes(_)) => self.received.reserve(16 << 10),
                packet => return packet.map_err(io::Error::other),
            }
            let write = async {
                self.writer.write_all_buf(&mut self.unsent).await?;
                self.writer.flush().await
            };
            let read = self.reader.read_buf(&mut self.received);
            tokio::select! {
                written = write, if !self.is_flushed => self.is_flushed = written.map(|()| true)?,
                count = read => if count? == 0 {
                    return Err(io::Error::other("the broker closed the connection"));
                },
            }
        }
    }
}
