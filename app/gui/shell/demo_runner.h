#pragma once

#include <QProcess>

namespace fragscope::gui {

class Capturer;
class Notices;

/// Runs fragscope-demo's tour a step at a time, capturing each step and putting it beside the one before.
class DemoRunner : public QObject {
    Q_OBJECT

public:
    DemoRunner(Capturer& capturer, Notices& notices, QObject* parent = nullptr);
    ~DemoRunner() override;

    void start();
    void stop();
    bool isRunning() const { return process_.state() != QProcess::NotRunning; }

Q_SIGNALS:
    void runningChanged();

private:
    void kill();
    void readSteps();
    void showStep(int step, int stepCount, const QString& text);

    Capturer& capturer_;
    Notices& notices_;
    QProcess process_;
};

} // namespace fragscope::gui
