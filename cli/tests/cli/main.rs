//! Runs the built binary as its users do.

// The harness stops clusters by signal.
#![cfg(unix)]

mod abusive_clients;
mod accounts;
mod backup;
mod bad_clients;
mod browser;
mod cinder;
mod client_tls;
mod completions;
mod config;
mod cookbook;
mod csharp;
mod demo;
mod drain;
mod edge;
mod fair_play;
#[cfg(target_os = "linux")]
mod faults;
#[cfg(target_os = "linux")]
mod full_disk;
mod game;
mod harness;
#[cfg(target_os = "linux")]
mod inner_ports;
mod lifecycle;
mod map_formats;
mod maps;
mod operator_errors;
mod platforms;
mod play;
mod player;
mod postgres;
mod quick_start;
mod redis;
#[path = "../../../runtime/tests/runtime/redis_server.rs"]
mod redis_server;
mod refusals;
mod releases;
mod reload;
mod scale;
mod serve;
mod service;
mod store_bench;
mod studio;
mod support;
mod telemetry;
mod trust;
mod tutorial;
