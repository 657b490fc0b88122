#include <QApplication>

#include "support/suite.h"

int main(int argc, char** argv) {
    const QApplication application(argc, argv);
    return itsrec::test::runSuite(argc, argv);
}
