#include "support/file_server.h"

#include <fmt/format.h>

#include <QRegularExpression>
#include <QTcpServer>
#include <QTcpSocket>

namespace itsrec::test {

FileServer::FileServer(std::map<std::string, File> files, std::deque<Fault> faults)
    : m_files(std::move(files)), m_faults(std::move(faults)), m_thread([this](const std::stop_token& stopToken) {
          QTcpServer server;
          server.listen(QHostAddress::LocalHost);
          m_port = server.serverPort();
          m_port.notify_all();
          while (!stopToken.stop_requested()) {
              if (server.waitForNewConnection(20))
                  handleRequest(*std::unique_ptr<QTcpSocket>(server.nextPendingConnection()), stopToken);
          }
      }) {
    m_port.wait(0);
}

std::vector<size_t> FileServer::getRequestedOffsets() const {
    const std::scoped_lock lock(m_mutex);
    return m_offsets;
}

void FileServer::handleRequest(QTcpSocket& socket, const std::stop_token& stopToken) {
    constexpr int pollIntervalMs = 50;
    const auto isConnected = [&] {
        return !stopToken.stop_requested() && socket.state() == QAbstractSocket::ConnectedState;
    };
    QString request;
    while (!request.contains("\r\n\r\n") && isConnected()) {
        socket.waitForReadyRead(pollIntervalMs);
        request += socket.readAll();
    }
    const auto sendResponse = [&](const std::string& status, const std::string& headers, size_t length,
                                  const std::string& body) {
        socket.write(QByteArray::fromStdString(fmt::format(
            "HTTP/1.1 {}\r\nConnection: close\r\nContent-Length: {}\r\n{}\r\n{}", status, length, headers, body)));
        while (socket.bytesToWrite() > 0 && isConnected()) socket.waitForBytesWritten(pollIntervalMs);
    };
    const std::string path = request.section(' ', 1, 1).toStdString();
    if (path.starts_with("/moved/"))
        return sendResponse("302 Found", fmt::format("Location: {}\r\n", path.substr(6)), 0, "");
    if (!m_files.contains(path)) return sendResponse("404 Not Found", "", 0, "");
    const File& file = m_files.at(path);
    std::string headers = fmt::format("ETag: \"{}\"\r\n", file.etag);
    if (request.startsWith("HEAD")) return sendResponse("200 OK", headers, file.content.size(), "");

    const Fault fault = m_faults.empty() ? Fault::None : m_faults.front();
    if (!m_faults.empty()) m_faults.pop_front();
    size_t offset = QRegularExpression(R"(Range: bytes=(\d+)-)").match(request).captured(1).toULong();
    {
        const std::scoped_lock lock(m_mutex);
        m_offsets.push_back(offset);
    }
    if (fault == Fault::Busy) return sendResponse("503 Busy", "", 0, "");
    if (fault == Fault::IgnoreRange) offset = 0;
    if (offset > 0)
        headers +=
            fmt::format("Content-Range: bytes {}-{}/{}\r\n", offset, file.content.size() - 1, file.content.size());
    const size_t length = file.content.size() - offset;
    const bool isTruncated = fault == Fault::Truncate || fault == Fault::Stall;
    sendResponse(offset > 0 ? "206 Partial Content" : "200 OK", headers, length,
                 file.content.substr(offset, isTruncated ? length / 2 : length));
    while (fault == Fault::Stall && isConnected()) socket.waitForReadyRead(pollIntervalMs);
}

}  // namespace itsrec::test
