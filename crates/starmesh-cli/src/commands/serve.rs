//! `starmesh serve`: streams over HTTP and MQTT, and a page to label them in.

use std::io::{self, IsTerminal};
use std::net::{SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::time::Duration;
use std::{env, fs};

use starmesh_server::{Mqtt, Server, Settings};
use tracing_subscriber::filter::LevelFilter;

use crate::args::ModelArgs;
use crate::failure::{Failure, Result};
use crate::signals::Signals;

pub(super) const ADDRESS: &str = "127.0.0.1:7827";
pub(super) const DATA: &str = "starmesh-data";
const MQTT: &str = "MQTT";

const EXAMPLES: &str = "\
Examples:
  starmesh serve --demo
      Two made-up pumps. Open the address that is printed, label one, and name the other's new state.
  starmesh serve --mqtt localhost --mqtt-topic 'sensors/#' --window 64
      One stream for each topic. The model's flags apply to the streams that topics create.
  starmesh serve --mqtt localhost --mqtt-topic 'pumps/#' --window auto --unknown unknown
      The same, with an alarm for rows that fit no class, in the topics' earlier streams too.

Environment: STARMESH_TOKEN, STARMESH_MQTT_USER, STARMESH_MQTT_PASSWORD.";

/// Keep streams in a durable store, behind HTTP, MQTT and a page for watching and labelling them
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Serve {
    /// Where to listen; any address but loopback needs a token
    #[arg(long, value_name = "ADDRESS", default_value = ADDRESS, value_parser = address)]
    listen: SocketAddr,

    /// The store's folder [default: starmesh-data, or a temporary one for --demo]
    #[arg(long, value_name = "FOLDER")]
    data: Option<PathBuf>,

    /// Play two made-up pumps, to try the page on
    #[arg(long)]
    demo: bool,

    /// A file with the bearer token that requests must carry, in place of STARMESH_TOKEN
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,

    /// A stream leaves memory after this long without use
    #[arg(long, value_name = "SECONDS", default_value_t = Settings::IDLE.as_secs())]
    idle: u64,

    /// error, warn, info, or debug to log every request; the log is JSON Lines unless on a terminal
    #[arg(long, value_name = "LEVEL", default_value = "info")]
    log_level: LevelFilter,

    /// Take rows from this broker; mqtts://HOST connects over TLS
    #[arg(long, value_name = "HOST[:PORT]", value_parser = broker, requires = "mqtt_topic", help_heading = MQTT)]
    mqtt: Option<Broker>,

    /// Trust the authorities in this PEM file for mqtts://, in place of the system's
    #[arg(long, value_name = "FILE", requires = "mqtt", help_heading = MQTT)]
    mqtt_ca: Option<PathBuf>,

    /// The topics to subscribe to, such as sensors/#
    #[arg(long, value_name = "PATTERN", requires = "mqtt", help_heading = MQTT)]
    mqtt_topic: Option<String>,

    /// Publish under this topic, and use it as the client id [default: starmesh]
    #[arg(long, value_name = "TOPIC", requires = "mqtt", help_heading = MQTT)]
    mqtt_prefix: Option<String>,

    /// Rows a second in each topic, for flags that are given as times [default: as its first times show]
    #[arg(long, value_name = "HZ", requires = "mqtt", help_heading = MQTT)]
    rate: Option<f64>,

    #[command(flatten)]
    model: ModelArgs,
}

pub(super) fn failure(error: io::Error) -> Failure {
    match error.kind() {
        io::ErrorKind::InvalidInput => Failure::Usage(error.to_string()),
        _ => Failure::Data(error.to_string()),
    }
}

pub(super) fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let mut found = text.to_socket_addrs().into_iter().flatten();
    found.next().ok_or("expected a host and a port, such as 127.0.0.1:7827")
}

#[derive(Clone)]
struct Broker {
    host: String,
    port: u16,
    tls: bool,
}

fn broker(text: &str) -> Result<Broker, &'static str> {
    let (tls, text) = match text.strip_prefix("mqtts://") {
        Some(rest) => (true, rest),
        None => (false, text.strip_prefix("mqtt://").unwrap_or(text)),
    };
    let (text, usual) = (text.trim_end_matches('/'), if tls { "8883" } else { "1883" });
    let (host, port) = text.rsplit_once(':').filter(|_| !text.ends_with(']')).unwrap_or((text, usual));
    match port.parse() {
        Ok(port) if !host.is_empty() && !host.contains(['/', '@']) => {
            Ok(Broker { host: host.into(), port, tls })
        }
        _ => Err("expected a host and perhaps a port, such as localhost:1883 or mqtts://broker.example"),
    }
}

impl Serve {
    pub(crate) fn run(self) -> Result {
        let scratch =
            (self.demo && self.data.is_none()).then(tempfile::tempdir).transpose().map_err(failure)?;
        let data = self.data.clone().or(scratch.as_ref().map(|folder| folder.path().into()));
        let mut settings = Settings::new(self.listen, data.unwrap_or(DATA.into()));
        (settings.token, settings.mqtt) = (self.token()?, self.mqtt()?);
        (settings.idle, settings.demo) = (Duration::from_secs(self.idle), self.demo);

        let log = tracing_subscriber::fmt().with_max_level(self.log_level).with_target(false);
        let log = log.with_writer(io::stderr).log_internal_errors(false);
        let is_watched = io::stderr().is_terminal();
        _ = if is_watched { log.try_init() } else { log.json().flatten_event(true).try_init() };

        let signals = Signals::catch()?;
        let server = Server::bind(settings).map_err(failure)?;
        if is_watched {
            eprintln!("Open http://{}/ in a browser. Ctrl-C stops the server.", server.address());
        }
        server.run(|| signals.check().is_err()).map_err(failure)
    }

    fn token(&self) -> Result<Option<String>> {
        let Some(path) = &self.token_file else { return Ok(env::var("STARMESH_TOKEN").ok()) };
        let text = fs::read_to_string(path).map_err(|error| Failure::in_file(path, error))?;
        Ok(Some(text.trim().into()))
    }

    fn mqtt(&self) -> Result<Option<Mqtt>> {
        let (Some(Broker { host, port, tls }), Some(topic)) = (&self.mqtt, &self.mqtt_topic) else {
            if self.model.given.entries().is_empty() {
                return Ok(None);
            }
            let message = "the model's flags are for --mqtt; over HTTP, each stream is created with its own";
            return Err(Failure::Usage(message.into()));
        };
        let mut mqtt = Mqtt::new(host, *port, topic);
        (mqtt.tls, mqtt.ca_file) = (*tls, self.mqtt_ca.clone());
        mqtt.config = self.model.given.provisional().build()?;
        let lengths =
            self.model.given.only(|name| starmesh_driver::Settings::LENGTHS.contains(&name)).entries();
        (mqtt.lengths, mqtt.rate) =
            (lengths.into_iter().map(|(name, text)| (name.into(), text)).collect(), self.rate);
        mqtt.prefix = self.mqtt_prefix.clone().unwrap_or(mqtt.prefix);
        let password = env::var("STARMESH_MQTT_PASSWORD").unwrap_or_default();
        mqtt.credentials = env::var("STARMESH_MQTT_USER").ok().map(|user| (user, password));
        Ok(Some(mqtt))
    }
}
