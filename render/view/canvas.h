#pragma once

#include "render/view/map_frame.h"

#include <functional>

class QPainter;
class QWidget;

namespace fragscope {

/// Asked at each repaint. The frame stays valid until the next call.
using FrameSource = std::function<const MapFrame&()>;

/// "OpenGL 4.5 (Core Profile) ...", or nothing if this display cannot run the map's shaders.
std::optional<QString> probeOpenGl();

/// Only where probeOpenGl() succeeds: without OpenGL, one such widget blanks its whole window.
QWidget* makeGlCanvas(FrameSource source, QWidget* parent);
QWidget* makePainterCanvas(FrameSource source, QWidget* parent);

/// The ruler, titles, labels and rings, over the cells.
void paintOverlay(QPainter& painter, const MapFrame& frame);

} // namespace fragscope
