#version 330 core
// One quad for each row of the map. All lengths are in device-independent pixels.

uniform vec2 canvasSize;
uniform vec4 area; // left, top, width, height
uniform int rowCount;

out vec2 inArea;
flat out vec2 rowEdges;
flat out int row;

void main() {
    int height = int(area.w);
    row = gl_InstanceID;
    rowEdges = vec2(row * height / rowCount, (row + 1) * height / rowCount);
    inArea = vec2((gl_VertexID & 1) == 0 ? 0.0 : area.z, gl_VertexID < 2 ? rowEdges.x : rowEdges.y);
    vec2 onCanvas = (area.xy + inArea) / canvasSize;
    gl_Position = vec4(2.0 * onCanvas.x - 1.0, 1.0 - 2.0 * onCanvas.y, 0.0, 1.0);
}
