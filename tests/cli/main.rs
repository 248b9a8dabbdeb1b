//! The command line and the file formats, as a user meets them.

mod arrays;
mod commands;
mod damage;
mod data;
mod dumps;
mod grains;
mod outputs;
mod pairs;
mod sandbox;
mod tables;
