//! What `src/instance.js` calls. JavaScript writes arrays into [`inputs::Inputs`], calls a function,
//! and is handed each resulting array, or an error's message, through [`host`].

mod host;
mod inputs;
mod mesher;
mod volume;
