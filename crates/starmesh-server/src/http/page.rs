//! The page's files.

use std::sync::Arc;

use axum::Router;
use axum::http::header;

use super::App;
use super::routing::get;

const FILES: &[(&str, &str, &str)] = &[
    ("/", "text/html; charset=utf-8", include_str!("../../page/index.html")),
    ("/page/style.css", "text/css; charset=utf-8", include_str!("../../page/style.css")),
    ("/page/media.css", "text/css; charset=utf-8", include_str!("../../page/media.css")),
    ("/page/viewer.css", "text/css; charset=utf-8", include_str!("../../page/viewer.css")),
    ("/page/watching.css", "text/css; charset=utf-8", include_str!("../../page/watching.css")),
    ("/page/icon.svg", "image/svg+xml", include_str!("../../page/icon.svg")),
];

macro_rules! scripts {
    ($($name:ident)*) => {
        &[$((
            concat!("/page/", stringify!($name), ".js"),
            "text/javascript; charset=utf-8",
            include_str!(concat!("../../page/", stringify!($name), ".js")),
        )),*]
    };
}

const SCRIPTS: &[(&str, &str, &str)] = scripts! {
    accuracy api app attention axis blocks board bounds changes channels chart checking classes clock
    dialogs dom downloads editor files format found gallery gestures keys labeller library marks media names
    naming notices overview palette panels player plot points reading reasons recording repeats review
    reviewed screen session slips source speaker spectrogram states stream strip study subfolders summary
    thumbnails timebase times tracks transport typeahead video viewer viewport
};

pub(super) fn files() -> Router<Arc<App>> {
    FILES.iter().chain(SCRIPTS).fold(Router::new(), |router, &(path, kind, content)| {
        router.route(path, get(async move || ([(header::CONTENT_TYPE, kind)], content)))
    })
}
