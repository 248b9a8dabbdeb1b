// Draws triangles that the host has placed and coloured: walls, and lines as thin strips.

struct Corner { @builtin(position) position: vec4f, @location(0) colour: vec4f }

@vertex
fn vertex(@location(0) point: vec3f, @location(1) colour: vec4f) -> Corner {
    return Corner(project(point), colour);
}

@fragment
fn fragment(corner: Corner) -> @location(0) vec4f {
    return corner.colour;
}
