#pragma once

#include <QString>
#include <QStringList>

#include "util/files.h"
#include "util/strings.h"

namespace itsrec::ui {

inline QString toQString(std::string_view text) { return QString::fromUtf8(text.data(), std::ssize(text)); }

inline QStringList toQStringList(const Strings& texts) {
    QStringList list;
    for (const std::string& text : texts) list << toQString(text);
    return list;
}

inline std::vector<fs::path> toPaths(const QStringList& files) {
    std::vector<fs::path> paths;
    for (const QString& file : files) paths.emplace_back(file.toStdString());
    return paths;
}

/// Returns `text` as escaped HTML. Qt detects rich text in tooltips, and would otherwise render markup from user data.
inline QString makePlainTooltip(const QString& text) { return "<p>" + text.toHtmlEscaped() + "</p>"; }

}  // namespace itsrec::ui
