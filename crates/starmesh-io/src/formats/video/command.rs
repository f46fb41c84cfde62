//! The command line of `ffmpeg`. No name can become an option or a protocol, and no file can lead to another.

use std::ffi::OsString;
use std::process::{Command, Stdio};

use crate::message::message;
use crate::{Error, Input, Result};

/// Formats that are whole in themselves, unlike playlists and patterns of names.
const CONTAINERS: &str =
    "mov,matroska,avi,mpeg,mpegts,mpegvideo,asf,flv,ogg,gif,yuv4mpegpipe,h264,hevc,mjpeg,nut,mxf";
const SCHEMES: [&str; 10] = ["rtsp", "rtsps", "rtmp", "rtmps", "http", "https", "srt", "rtp", "udp", "tcp"];
/// What those are carried by.
const CARRIERS: &str = "tls,crypto,httpproxy";
/// ffmpeg's driver for cameras, and what it wants before a camera's name.
const CAMERAS: (&str, &str) = if cfg!(target_os = "macos") {
    ("avfoundation", "")
} else if cfg!(windows) {
    ("dshow", "video=")
} else {
    ("v4l2", "")
};

/// The command, and what its messages will call the input.
pub(super) fn for_input(input: &Input, fps: Option<f64>) -> Result<(Command, String)> {
    let mut command = Command::new("ffmpeg");
    command.args(["-nostdin", "-hide_banner", "-nostats", "-loglevel", "repeat+level+info"]);
    let source: OsString = match (input.as_camera(), input.as_file()) {
        (Some(camera), _) => match camera.split_once("://") {
            Some((scheme, _)) if SCHEMES.contains(&scheme) => {
                command.arg("-protocol_whitelist").arg(format!("{},{CARRIERS}", SCHEMES.join(",")));
                camera.into()
            }
            Some(_) => {
                return Err(Error::usage(message!(
                    "--camera takes a device, or an address of {}",
                    SCHEMES.join(", ")
                )));
            }
            None => {
                command.args(["-f", CAMERAS.0]);
                format!("{}{camera}", CAMERAS.1).into()
            }
        },
        (None, Some(path)) => {
            command.args(["-protocol_whitelist", "file", "-format_whitelist", CONTAINERS]);
            OsString::from_iter(["file:".as_ref(), path.as_os_str()])
        }
        (None, None) => {
            command.args(["-protocol_whitelist", "pipe", "-format_whitelist", CONTAINERS]);
            "pipe:0".into()
        }
    };
    // A change of size in mid-stream would otherwise start the filters, and their counts, again.
    command.args(["-reinit_filter", "0", "-i"]).arg(&source);
    command.args(["-map", "0:v:0", "-vf", &filters(fps), "-r", "1"]);
    command.args([
        "-f",
        "image2pipe",
        "-c:v",
        "ppm",
        "-pix_fmt",
        "rgb24",
        "-threads",
        "1",
        "-flush_packets",
        "1",
        "pipe:1",
    ]);
    command.env("AV_LOG_FORCE_NOCOLOR", "1").env_remove("FFREPORT");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    // Ctrl-C is for this program, which then saves its state. ffmpeg ends when its pipe does.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    Ok((command, source.to_string_lossy().into_owned()))
}

/// Keeps the first frame of each `1 / fps` seconds, and logs its time in microseconds. The frames are then put a
/// second apart, like the output's, so that no release of ffmpeg repeats or drops any.
fn filters(fps: Option<f64>) -> String {
    let thinning = fps.map(|fps| {
        // Containers round times to as much as a millisecond.
        let slot = |time: &str| format!("floor(({time}+0.0006)*{fps})");
        format!("select='not(eq({},{}))',", slot("t"), slot("prev_selected_t"))
    });
    format!("{}settb=AVTB,showinfo=checksum=0,settb=1,setpts=N", thinning.unwrap_or_default())
}
