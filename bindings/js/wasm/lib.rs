//! The WebAssembly exports that `src/instance.js` calls. JavaScript copies its arrays into
//! [`inputs::Inputs`] and calls a function. That function sends back each result array, or an error
//! message, through the callbacks in [`host`].

mod blocks;
mod chunks;
mod host;
mod inputs;
mod light;
mod mesher;
mod volume;
mod world;
