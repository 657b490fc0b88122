#pragma once

#include <QColor>
#include <QIcon>
#include <QPen>

namespace itsrec::ui {

/// Sets the style, font, palette and style sheet of the application.
void applyTheme(bool isDark);
bool isDarkTheme();

/// Returns the current theme's colour for a style sheet `name`, such as "accent". Throws std::out_of_range for an
/// unknown name.
QColor getThemeColor(const QString& name);
/// Returns resources/icons/`name`.svg, rendered in the colours of the current theme.
QIcon createThemeIcon(const QString& name);
/// Returns the pen, with colour and dash pattern, for a Run::styleIndex.
QPen createVariantPen(int styleIndex);

}  // namespace itsrec::ui
