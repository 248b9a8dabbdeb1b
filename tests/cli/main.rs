//! The command line and the file formats, as a user meets them.

#[path = "../common/adapter.rs"]
mod adapter;
mod arrays;
mod boxes;
mod cells;
mod commands;
mod damage;
mod data;
mod dumps;
mod grains;
mod gsd;
mod images;
mod last_line;
mod limits;
mod methods;
mod other_programs;
mod outputs;
mod pairs;
mod plots;
mod results;
mod sandbox;
mod tables;
mod trajectories;
mod xyz;
