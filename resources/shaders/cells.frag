#version 330 core
// Draws the texels of render/shading.h. render/view/painter_canvas.cpp does the same without OpenGL.

const uint hatched = 1u;
const uint separated = 2u;
const uint outlineTop = 4u;
const uint outlineBottom = 8u;
const uint outlineSide = 16u;
const uint thinOutline = 32u;
const int flagBits = 8;
const float levels = 15.0;

uniform usampler2D texels;
uniform float cellWidth;
uniform float hatchPeriod;
uniform float hatchOpacity;
uniform vec3 background;
uniform vec3 ink;
uniform vec3 live;
uniform vec3 pinned;

in vec2 inArea;
flat in vec2 rowEdges;
flat in int row;
out vec4 fragment;

vec3 unpack(uint rgb) {
    return vec3(ivec3(uvec3(rgb >> 16, rgb >> 8, rgb) & 255u)) / 255.0;
}

void main() {
    float column = floor(inArea.x / cellWidth);
    uvec2 texel = texelFetch(texels, ivec2(column, row), 0).rg;
    uint style = texel.g;
    float fromLeft = inArea.x - column * cellWidth;
    float fromTop = inArea.y - rowEdges.x;
    float fromBottom = rowEdges.y - inArea.y;

    // The bottom pixel is the line between rows.
    float level = floor(fromBottom - 1.0) * levels / (rowEdges.y - rowEdges.x - 1.0) + 0.001;
    vec3 colour = level < float(texel.r >> 28) ? pinned : unpack(texel.r);
    colour = level < float(texel.r >> 24 & 15u) ? live : colour;
    bool onHatch = (style & hatched) != 0u && mod(inArea.x + inArea.y + 0.25, hatchPeriod) < 1.0;
    colour = mix(colour, ink, onHatch ? hatchOpacity : 0.0);
    colour = fromBottom < 1.0 || ((style & separated) != 0u && fromLeft < 1.0) ? background : colour;

    float weight = (style & thinOutline) != 0u ? 1.0 : 2.0;
    bool onOutline = ((style & outlineTop) != 0u && fromTop < weight) ||
                     ((style & outlineBottom) != 0u && fromBottom < weight) ||
                     ((style & outlineSide) != 0u && fromLeft < weight);
    fragment = vec4(onOutline ? unpack(style >> flagBits) : colour, 1.0);
}
