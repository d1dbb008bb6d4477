#pragma once

#include "engine/model/size_class.h"

#include <QWidget>

namespace fragscope::gui {

/// A bar chart of size classes.
class Histogram : public QWidget {
    Q_OBJECT

public:
    /// What the height of a bar shows.
    enum class Measure : std::uint8_t { Count, Total };

    explicit Histogram(const QString& name, Measure measure = Measure::Count, QWidget* parent = nullptr);

    void setClasses(std::vector<SizeClass> classes);

Q_SIGNALS:
    /// A bar was clicked. It covers the sizes from `least` up to, but not including, `limit`.
    void sizesPicked(fragscope::Bytes least, fragscope::Bytes limit);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    QRect slotOf(std::size_t index) const;
    std::size_t classAt(int x) const;
    QString describe(std::size_t index) const;

    Measure measure_;
    std::vector<SizeClass> classes_;
};

} // namespace fragscope::gui
