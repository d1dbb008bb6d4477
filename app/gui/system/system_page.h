#pragma once

#include "app/gui/system/machines.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QPushButton;

namespace fragscope::gui {

class LineChart;
class TableWidget;

/// Every process of a machine with its sizes, beside charts of the chosen ones and of the machine's totals.
class SystemPage : public QWidget {
    Q_OBJECT

public:
    explicit SystemPage(Machines& machines, QWidget* parent = nullptr);

Q_SIGNALS:
    /// The pid is always that of a process on the local machine.
    void processChosen(fragscope::Pid pid);

protected:
    void focusInEvent(QFocusEvent* event) override;
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    QLayout* makeTopRow();
    QLayout* makeCharts();
    void showMachine(const Machines::Key& key);
    void refresh();
    void refreshChoices();
    void refreshCharts();
    std::vector<ProcessKey> selectedProcesses() const;
    void toggleListening();
    void openMap();

    Machines& machines_;
    Machines::Key shown_{Machines::Origin::Here, ""};
    std::vector<Machines::Key> choices_;
    /// The chosen processes stay on the chart after they have exited.
    std::vector<ProcessKey> chosen_;
    QComboBox* machine_;
    QLabel* totals_;
    QLabel* listening_;
    QPushButton* listen_;
    TableWidget* processes_;
    QLabel* hint_;
    QComboBox* gauge_;
    LineChart* processChart_;
    LineChart* machineChart_;
};

} // namespace fragscope::gui
