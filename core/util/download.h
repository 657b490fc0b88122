#pragma once

#include <map>
#include <optional>
#include <string>

#include "util/files.h"

namespace itsrec {

/// The server is unreachable, returned an error, or sent a corrupt file.
class NetworkError : public RuntimeError {
public:
    using RuntimeError::RuntimeError;
};

struct Download {
    std::string url;
    std::string token;             ///< A bearer token. It is not sent to other hosts after a redirect.
    int stallTimeoutSeconds = 30;  ///< A transfer that receives no data for this long is retried.
};

/// Returns the response headers of a HEAD request and its redirects, with lowercase names; a repeated name keeps its
/// first value. Returns std::nullopt for HTTP status 404, and throws NetworkError for any other failure.
std::optional<std::map<std::string, std::string>> fetchHeaders(const Download& download, const TaskContext& context);

/// Downloads the file to `target`, unless that exists. `target` is created only when the file is complete and matches
/// `checksum`, which is a SHA-256 digest, a Git blob id or empty. An interrupted transfer resumes at its last offset,
/// in this call or a later one. Throws NetworkError on failure.
void fetchFile(const Download& download, const fs::path& target, const std::string& checksum,
               const TaskContext& context);

}  // namespace itsrec
