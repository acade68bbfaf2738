//! The agent hosts: one core that decides, and an adapter for each host.
