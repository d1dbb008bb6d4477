#include "render/view/canvas.h"

#include <QGuiApplication>
#include <QLibrary>
#include <QOffscreenSurface>
#include <QOpenGLContext>
#include <QOpenGLExtraFunctions>
#include <QOpenGLPaintDevice>
#include <QOpenGLShaderProgram>
#include <QOpenGLVertexArrayObject>
#include <QOpenGLWidget>
#include <QPainter>
#include <QScopedValueRollback>

namespace fragscope {
namespace {

QSurfaceFormat coreFormat() {
    QSurfaceFormat format;
    format.setRenderableType(QSurfaceFormat::OpenGL);
    format.setVersion(3, 3);
    format.setProfile(QSurfaceFormat::CoreProfile);
    return format;
}

/// Qt aborts when it makes a context on an X server that has GLX, if this machine has no driver for it.
bool lacksGlxDriver() {
#if QT_CONFIG(xcb)
    if (const auto* const x11 = qGuiApp->nativeInterface<QNativeInterface::QX11Application>()) {
        QLibrary glx("GLX", 0);
        const auto hasGlx = reinterpret_cast<int (*)(Display*, int*, int*)>(glx.resolve("glXQueryExtension"));
        const auto ask = reinterpret_cast<const char* (*)(Display*, int, int)>(glx.resolve("glXQueryServerString"));
        constexpr int vendor = 1;
        return hasGlx != nullptr && ask != nullptr && hasGlx(x11->display(), nullptr, nullptr) != 0 &&
               ask(x11->display(), 0, vendor) == nullptr;
    }
#endif
    return false;
}

bool buildProgram(QOpenGLShaderProgram& program) {
    return program.addShaderFromSourceFile(QOpenGLShader::Vertex, ":/shaders/cells.vert") &&
           program.addShaderFromSourceFile(QOpenGLShader::Fragment, ":/shaders/cells.frag") && program.link();
}

QVector3D toVector(Rgb rgb) {
    const QColor colour = toColor(rgb);
    return {colour.redF(), colour.greenF(), colour.blueF()};
}

/// The cost of a frame depends on its pixels. The cells are uploaded as a small texture, and one shader pass draws
/// them.
class GlCanvas : public QOpenGLWidget {
public:
    GlCanvas(FrameSource source, QWidget* parent) : QOpenGLWidget(parent), source_(std::move(source)) {
        setFormat(coreFormat());
    }

    ~GlCanvas() override { release(); }

protected:
    void initializeGL() override {
        objects_ = std::make_unique<Objects>();
        buildProgram(objects_->program);
        objects_->vertices.create();
        gl().glGenTextures(1, &objects_->texture);
        // Moving to another window replaces the context.
        objects_->contextWatch = connect(context(), &QOpenGLContext::aboutToBeDestroyed, this, &GlCanvas::release);
    }

    // Qt would draw at once for each new size, and a change of layout goes through several.
    void resizeEvent(QResizeEvent* event) override {
        const QScopedValueRollback resizing(resizing_, true);
        QOpenGLWidget::resizeEvent(event);
        update();
    }

    void paintEvent(QPaintEvent* event) override {
        if (!resizing_) {
            QOpenGLWidget::paintEvent(event);
        }
    }

    void paintGL() override {
        const MapFrame& frame = source_();

        const QVector3D background = toVector(frame.colours.background);
        gl().glClearColor(background.x(), background.y(), background.z(), 1);
        gl().glClear(GL_COLOR_BUFFER_BIT);
        drawPanes(frame);
        // Paint on a separate device. QWidget::grab() redirects a painter on the widget, which would lose the labels.
        QOpenGLPaintDevice& device = objects_->overlay;
        device.setSize(size() * devicePixelRatioF());
        device.setDevicePixelRatio(devicePixelRatioF());
        QPainter painter(&device);
        paintOverlay(painter, frame);
    }

private:
    struct Objects {
        QOpenGLShaderProgram program;
        /// Empty, since the shader generates its own corners. The core profile draws nothing without a vertex array.
        QOpenGLVertexArrayObject vertices;
        GLuint texture = 0;
        QOpenGLPaintDevice overlay;
        QMetaObject::Connection contextWatch;
    };

    QOpenGLExtraFunctions& gl() const { return *context()->extraFunctions(); }

    void drawPanes(const MapFrame& frame) {
        const auto columns = static_cast<int>(frame.geometry.grid().columns);
        const auto rows = static_cast<int>(frame.geometry.grid().rows);
        const QOpenGLVertexArrayObject::Binder binder(&objects_->vertices);
        QOpenGLShaderProgram& program = objects_->program;
        program.bind();
        program.setUniformValue("canvasSize", QSizeF(size()));
        program.setUniformValue("rowCount", rows);
        program.setUniformValue("cellWidth", float{cellWidth});
        program.setUniformValue("hatchPeriod", float{hatchPeriod});
        program.setUniformValue("hatchOpacity", hatchOpacity);
        program.setUniformValue("background", toVector(frame.colours.background));
        program.setUniformValue("ink", toVector(frame.colours.ink));
        program.setUniformValue("live", toVector(frame.colours.of(Type::Heap)));
        program.setUniformValue("pinned", toVector(frame.colours.pinned));
        gl().glActiveTexture(GL_TEXTURE0);
        gl().glBindTexture(GL_TEXTURE_2D, objects_->texture);
        gl().glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
        gl().glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);

        static_assert(sizeof(Texel) == 2 * sizeof(GLuint));
        for (std::size_t pane = 0; pane < frame.panes.size(); ++pane) {
            const QRectF area = frame.geometry.area(pane);
            program.setUniformValue("area", QVector4D(QVector2D(area.topLeft()), static_cast<float>(area.width()),
                                                      static_cast<float>(area.height())));
            gl().glTexImage2D(GL_TEXTURE_2D, 0, GL_RG32UI, columns, rows, 0, GL_RG_INTEGER, GL_UNSIGNED_INT,
                              frame.panes[pane].shading.texels.data());
            gl().glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, rows);
        }
        gl().glBindTexture(GL_TEXTURE_2D, 0);
        program.release();
    }

    void release() {
        if (objects_) {
            makeCurrent();
            disconnect(objects_->contextWatch);
            gl().glDeleteTextures(1, &objects_->texture);
            objects_.reset();
            doneCurrent();
        }
    }

    FrameSource source_;
    std::unique_ptr<Objects> objects_;
    bool resizing_ = false;
};

} // namespace

std::optional<QString> probeOpenGl() {
    QOpenGLContext context;
    context.setFormat(coreFormat());
    if (lacksGlxDriver() || !context.create() || context.isOpenGLES() || context.format().version() < std::pair(3, 3)) {
        return std::nullopt;
    }
    QOffscreenSurface surface;
    surface.setFormat(context.format());
    surface.create();
    if (!context.makeCurrent(&surface)) {
        return std::nullopt;
    }
    if (QOpenGLShaderProgram program; !buildProgram(program)) {
        return std::nullopt;
    }
    const auto text = [&](GLenum name) {
        return QString::fromUtf8(reinterpret_cast<const char*>(context.functions()->glGetString(name)));
    };
    return QString("OpenGL %1, %2").arg(text(GL_VERSION), text(GL_RENDERER));
}

QWidget* makeGlCanvas(FrameSource source, QWidget* parent) {
    return new GlCanvas(std::move(source), parent);
}

} // namespace fragscope
