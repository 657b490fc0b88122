#pragma once

#include <QTest>

#include "util/files.h"
#include "util/strings.h"

/// Registers a QtTest class under the name of its file.
#define ITSREC_SUITE(Class)            \
    const bool is##Class##Registered = \
        itsrec::test::registerSuite(__FILE__, []() -> QObject* { return new itsrec::test::Class; });

/// Verifies that the statement throws `Error`, and that the message contains `expectedText`.
#define QVERIFY_FAILS(Error, expectedText, ...)                                                           \
    do {                                                                                                  \
        const std::string thrownMessage = itsrec::test::captureErrorMessage<Error>([&] { __VA_ARGS__; }); \
        QVERIFY2(thrownMessage.find(expectedText) != std::string::npos, thrownMessage.c_str());           \
    } while (false)

/// Lets QCOMPARE print strings.
template <>
inline char* QTest::toString(const std::string& t) {
    return qstrdup(t.c_str());
}

namespace itsrec::test {

bool registerSuite(const char* file, QObject* (*factory)());
/// Runs the suite named by `argv[1]`, and passes the remaining arguments to QtTest. Returns the exit status.
int runSuite(int argc, char** argv);

template <typename Error>
std::string captureErrorMessage(const auto& statement) {
    try {
        statement();
    } catch (const Error& error) {
        return error.what();
    }
    return "(no exception was thrown)";
}

}  // namespace itsrec::test
