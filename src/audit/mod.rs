//! What an agent's past logs show.
