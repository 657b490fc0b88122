#include "ui/widgets/theme.h"

#include <QApplication>
#include <QFile>
#include <QPainter>
#include <QPalette>
#include <QRegularExpression>
#include <QSvgRenderer>

#include <array>
#include <map>

#include "report/charts/chart.h"

namespace itsrec::ui {
namespace {

constexpr const char* darkThemeProperty = "isDark";

/// Returns the {light, dark} values of each named colour.
const std::map<QString, std::array<QRgb, 2>>& getThemeColorTable() {
    static const std::map<QString, std::array<QRgb, 2>> table{
        {"window", {0xf4f5f8, 0x15181e}}, {"surface", {0xffffff, 0x1e222a}}, {"line", {0xe2e5eb, 0x2e343f}},
        {"edge", {0xc9ced8, 0x434b59}},   {"faint", {0x9aa1ad, 0x6c7584}},   {"muted", {0x5d6675, 0xa0a8b6}},
        {"text", {0x1b2029, 0xe6e9ef}},   {"accent", {0x2f62d6, 0x7fa7ff}},  {"button", {0x2f62d6, 0x3a6fe0}},
        {"tint", {0xe7eefc, 0x25324d}},   {"danger", {0xb9302a, 0xff8f87}},  {"dangerTint", {0xfdeeed, 0x3a2222}},
    };
    return table;
}

QByteArray readResourceFile(const QString& path) {
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

}  // namespace

bool isDarkTheme() { return qApp->property(darkThemeProperty).toBool(); }

QColor getThemeColor(const QString& name) { return {getThemeColorTable().at(name).at(isDarkTheme() ? 1 : 0)}; }

void applyTheme(bool isDark) {
    if (!qApp->property(darkThemeProperty).isValid()) {
        QApplication::setStyle("Fusion");
        QFont font = QApplication::font();
        font.setFamilies({"Inter", font.family()});
        font.setPixelSize(13);
        QApplication::setFont(font);
    }
    qApp->setProperty(darkThemeProperty, isDark);

    QPalette palette(getThemeColor("surface"), getThemeColor("window"));
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText,
                            QPalette::HighlightedText}) {
        palette.setColor(role, getThemeColor("text"));
        palette.setColor(QPalette::Disabled, role, getThemeColor("faint"));
    }
    for (const auto role : {QPalette::Base, QPalette::ToolTipBase}) palette.setColor(role, getThemeColor("surface"));
    palette.setColor(QPalette::PlaceholderText, getThemeColor("muted"));
    palette.setColor(QPalette::Highlight, getThemeColor("tint"));
    QApplication::setPalette(palette);

    QString style = readResourceFile(":/themes/style.qss");
    for (const auto& [name, values] : getThemeColorTable())
        style.replace(QRegularExpression('@' + name + "\\b"), getThemeColor(name).name());
    qApp->setStyleSheet(style);
}

QIcon createThemeIcon(const QString& name) {
    QIcon icon;
    for (const QIcon::State state : {QIcon::Off, QIcon::On}) {
        QPixmap pixmap(66, 66);
        pixmap.fill(Qt::transparent);
        {
            QPainter painter(&pixmap);
            const QByteArray color = getThemeColor(state == QIcon::On ? "accent" : "muted").name().toLatin1();
            QSvgRenderer(readResourceFile(":/icons/" + name + ".svg").replace("currentColor", color)).render(&painter);
        }
        icon.addPixmap(pixmap, QIcon::Normal, state);
    }
    return icon;
}

QPen createVariantPen(int styleIndex) {
    const LineStyle lineStyle(styleIndex);
    QPen pen(QColor(lineStyle.color), 2, Qt::SolidLine, Qt::FlatCap);
    if (!lineStyle.dashes.empty()) pen.setDashPattern({lineStyle.dashes.begin(), lineStyle.dashes.end()});
    return pen;
}

}  // namespace itsrec::ui
