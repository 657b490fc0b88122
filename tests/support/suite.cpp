#include "support/suite.h"

#include <iostream>
#include <map>
#include <ranges>

namespace itsrec::test {
namespace {

std::map<std::string, QObject* (*)()>& getSuiteRegistry() {
    static std::map<std::string, QObject* (*)()> registry;
    return registry;
}

}  // namespace

bool registerSuite(const char* file, QObject* (*factory)()) {
    const std::string stem = fs::path(file).stem().string();
    return getSuiteRegistry().emplace(stem.substr(0, stem.rfind("_test")), factory).second;
}

int runSuite(int argc, char** argv) {
    if (argc < 2 || !getSuiteRegistry().contains(argv[1])) {
        std::cerr << fmt::format("The first argument must be one of these suites: {}\n",
                                 fmt::join(std::views::keys(getSuiteRegistry()), ", "));
        return 2;
    }
    const std::unique_ptr<QObject> suite(getSuiteRegistry().at(argv[1])());
    return QTest::qExec(suite.get(), argc - 1, argv + 1);
}

}  // namespace itsrec::test
