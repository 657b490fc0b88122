#pragma once

#include <QSettings>
#include <QWidget>

namespace itsrec::ui {

/// Restores the state of each of `controls` from `preferences`, and stores every later change, keyed by object name.
/// Supports line edits, check boxes, combo boxes with fixed entries, tab widgets and splitters.
void bindToSettings(QSettings& preferences, const std::vector<QWidget*>& controls);

}  // namespace itsrec::ui
