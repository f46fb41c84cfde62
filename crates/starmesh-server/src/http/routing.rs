//! axum's `get`, `post` and the rest, for handlers that are boxed first.
//!
//! axum compiles a stack of services for each type of handler. This way it sees only one.

use std::pin::Pin;
use std::sync::Arc;

use axum::extract::Request;
use axum::handler::Handler;
use axum::response::Response;
use axum::routing::{MethodFilter, MethodRouter};

use super::App;

type Reply = Pin<Box<dyn Future<Output = Response> + Send>>;

#[derive(Clone)]
struct Boxed(Arc<dyn Fn(Request, Arc<App>) -> Reply + Send + Sync>);

impl Handler<(), Arc<App>> for Boxed {
    type Future = Reply;

    fn call(self, request: Request, app: Arc<App>) -> Reply {
        self.0(request, app)
    }
}

macro_rules! methods {
    ($($name:ident = $method:ident),+) => {$(
        pub(super) fn $name<T>(handler: impl Handler<T, Arc<App>>) -> MethodRouter<Arc<App>> {
            let boxed = Boxed(Arc::new(move |request, app| Box::pin(handler.clone().call(request, app))));
            axum::routing::on(MethodFilter::$method, boxed)
        }
    )+};
}

methods!(get = GET, post = POST, put = PUT, patch = PATCH, delete = DELETE);
