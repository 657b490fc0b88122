#include <QApplication>
#include <QCommandLineParser>
#include <QMessageBox>

#include "ui/controllers/qt_text.h"
#include "ui/shell/main_window.h"

int main(int argc, char** argv) {
    using namespace itsrec;
    const QApplication application(argc, argv);
    QApplication::setApplicationName("itsrec-workbench");
    QApplication::setApplicationVersion(ITSREC_VERSION);

    QCommandLineParser parser;
    parser.setApplicationDescription("Train and compare the ITS-Rec recommender.");
    parser.addHelpOption();
    parser.addVersionOption();
    parser.addOption({"workspace", "The workspace directory, which stores datasets and runs.", "DIR",
                      ui::toQString(Workspace::getDefaultDirectory().string())});
    parser.addPositionalArgument("FILES", "The interaction file to open, and its item and review files.", "[FILES...]");
    parser.process(application);

    try {
        ui::MainWindow window(parser.value("workspace").toStdString());
        window.show();
        if (!parser.positionalArguments().isEmpty()) window.openFiles(parser.positionalArguments());
        return QApplication::exec();
    } catch (const std::exception& error) {
        qCritical("%s", error.what());
        QMessageBox::critical(nullptr, "ITS-Rec Workbench", ui::makePlainTooltip(ui::toQString(error.what())));
        return 1;
    }
}
