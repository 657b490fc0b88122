#include <ATen/Context.h>

#include <QCoreApplication>

#include "support/suite.h"

int main(int argc, char** argv) {
    const QCoreApplication application(argc, argv);
    at::manual_seed(1);
    return itsrec::test::runSuite(argc, argv);
}
