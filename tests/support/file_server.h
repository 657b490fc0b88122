#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <mutex>
#include <thread>

#include "util/strings.h"

class QTcpSocket;

namespace itsrec::test {

/// An HTTP server on the loopback interface, with fault injection. /moved/NAME redirects to /NAME.
class FileServer {
public:
    enum class Fault : uint8_t {
        None,
        Truncate,     ///< Sends half of the body, and closes the connection.
        Stall,        ///< Sends half of the body, and keeps the connection open.
        IgnoreRange,  ///< Responds from offset 0, whatever the Range header requests.
        Busy,         ///< Responds with status 503.
    };

    struct File {
        std::string content;
        std::string etag;
    };

    /// `files` is keyed by URL path. Each GET request for a file consumes the next of `faults`.
    explicit FileServer(std::map<std::string, File> files, std::deque<Fault> faults = {});

    std::string getUrl() const { return "http://127.0.0.1:" + std::to_string(m_port); }
    /// Returns the first byte offset of each GET request for a file.
    std::vector<size_t> getRequestedOffsets() const;

private:
    void handleRequest(QTcpSocket& socket, const std::stop_token& stopToken);

    std::map<std::string, File> m_files;
    std::deque<Fault> m_faults;
    mutable std::mutex m_mutex;
    std::vector<size_t> m_offsets;
    std::atomic<int> m_port = 0;
    std::jthread m_thread;
};

}  // namespace itsrec::test
