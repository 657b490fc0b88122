#include "util/download.h"

#include <curl/curl.h>
#include <openssl/evp.h>

#include <array>
#include <thread>

#include "util/platform.h"
#include "util/strings.h"

namespace itsrec {
namespace {

constexpr int maxAttemptsWithoutProgress = 4;

void sleepUnlessCancelled(int tenthsOfSecond, const TaskContext& context) {
    for (int tenth = 0; tenth < tenthsOfSecond; ++tenth) {
        context.throwIfCancelled();
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
}

/// An HTTP request that follows redirects.
class HttpRequest {
public:
    HttpRequest(const Download& download, const TaskContext& context) : m_context(context) {
        setOption(CURLOPT_URL, download.url.c_str());
        setOption(CURLOPT_PROTOCOLS_STR, "http,https");
        setOption(CURLOPT_FOLLOWLOCATION, 1L);
        setOption(CURLOPT_FAILONERROR, 1L);
        setOption(CURLOPT_NOSIGNAL, 1L);
        setOption(CURLOPT_USERAGENT, "itsrec/" ITSREC_VERSION);
        setOption(CURLOPT_CONNECTTIMEOUT, 15L);
        setOption(CURLOPT_LOW_SPEED_LIMIT, 1L);
        setOption(CURLOPT_LOW_SPEED_TIME, long{download.stallTimeoutSeconds});
        setOption(CURLOPT_WRITEFUNCTION, receiveData);
        setOption(CURLOPT_WRITEDATA, this);
        setOption(CURLOPT_XFERINFOFUNCTION, pollCancellation);
        setOption(CURLOPT_XFERINFODATA, this);
        setOption(CURLOPT_NOPROGRESS, 0L);
        if (!download.token.empty()) {
            setOption(CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
            setOption(CURLOPT_XOAUTH2_BEARER, download.token.c_str());
        }
        // libcurl's default CA bundle lacks the certificates that an administrator added to the system.
        for (const std::string& caBundlePath :
             {getEnvironmentVariable("SSL_CERT_FILE"), getSystemCaBundlePath().string()}) {
            if (!fs::is_regular_file(caBundlePath)) continue;
            setOption(CURLOPT_CAINFO, caBundlePath.c_str());
            break;
        }
    }

    void setOption(CURLoption option, auto value) { curl_easy_setopt(m_curl.get(), option, value); }

    /// Passes the response body to `onData` in blocks, and returns whether the transfer succeeded.
    bool execute(std::function<void(std::string_view)> onData = {}) {
        m_onData = std::move(onData);
        m_result = curl_easy_perform(m_curl.get());
        if (m_error) std::rethrow_exception(m_error);
        m_context.throwIfCancelled();
        return m_result == CURLE_OK;
    }

    long getStatusCode() const { return getInfo<long>(CURLINFO_RESPONSE_CODE); }
    int64_t getContentLength() const { return getInfo<curl_off_t>(CURLINFO_CONTENT_LENGTH_DOWNLOAD_T); }

    std::map<std::string, std::string> getHeaders() const {
        std::map<std::string, std::string> responseHeaders;
        for (int redirectIndex = 0; redirectIndex <= getInfo<long>(CURLINFO_REDIRECT_COUNT); ++redirectIndex) {
            const auto getNextHeader = [&](curl_header* previous) {
                return curl_easy_nextheader(m_curl.get(), CURLH_HEADER, redirectIndex, previous);
            };
            for (curl_header* header = getNextHeader(nullptr); header != nullptr; header = getNextHeader(header)) {
                responseHeaders.emplace(toLowercase(header->name), header->value);
            }
        }
        return responseHeaders;
    }

    /// Sleeps before a retry. Throws NetworkError if the error is permanent or the retries are exhausted.
    void retryOrThrow(int attemptsWithoutProgress, const std::string& url) const {
        const bool isHttpError = m_result == CURLE_HTTP_RETURNED_ERROR;
        const bool isTransient = isHttpError
                                     ? getStatusCode() == 408 || getStatusCode() == 429 || getStatusCode() >= 500
                                     : m_result != CURLE_COULDNT_RESOLVE_HOST && m_result != CURLE_COULDNT_CONNECT;
        if (!isTransient || attemptsWithoutProgress >= maxAttemptsWithoutProgress) {
            throw NetworkError("Cannot download {}: {}.", url,
                               isHttpError ? fmt::format("the server returned HTTP status {}", getStatusCode())
                                           : curl_easy_strerror(m_result));
        }
        sleepUnlessCancelled(1 + (5 * attemptsWithoutProgress), m_context);
    }

private:
    template <typename Value>
    Value getInfo(CURLINFO infoKey) const {
        Value value{};
        curl_easy_getinfo(m_curl.get(), infoKey, &value);
        return value;
    }

    static size_t receiveData(char* data, size_t /*itemSize*/, size_t size, void* self) {
        auto* request = static_cast<HttpRequest*>(self);
        try {
            request->m_onData({data, size});
            return size;
        } catch (...) {
            request->m_error = std::current_exception();
            return 0;
        }
    }

    static int pollCancellation(void* self, curl_off_t /*unused*/, curl_off_t /*unused*/, curl_off_t /*unused*/,
                                curl_off_t /*unused*/) {
        return static_cast<HttpRequest*>(self)->m_context.stopToken.stop_requested() ? 1 : 0;
    }

    const TaskContext& m_context;
    std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> m_curl{curl_easy_init(), curl_easy_cleanup};
    std::function<void(std::string_view)> m_onData;
    std::exception_ptr m_error;
    CURLcode m_result = CURLE_OK;
};

/// `checksum` is a Git blob id (SHA-1) if it has 40 hexadecimal digits, and otherwise a SHA-256 digest.
bool matchesChecksum(const fs::path& file, const std::string& checksum, const TaskContext& context) {
    const bool isGitBlob = checksum.size() == 40;
    const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> digestContext(EVP_MD_CTX_new(), EVP_MD_CTX_free);
    EVP_DigestInit(digestContext.get(), isGitBlob ? EVP_sha1() : EVP_sha256());
    const auto updateDigest = [&](std::string_view bytes) {
        EVP_DigestUpdate(digestContext.get(), bytes.data(), bytes.size());
    };
    if (isGitBlob) updateDigest(fmt::format("blob {}{}", fs::file_size(file), '\0'));
    forEachBlock(file, context, updateDigest);

    std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
    unsigned size = 0;
    EVP_DigestFinal(digestContext.get(), digest.data(), &size);
    return fmt::format("{:02x}", fmt::join(digest.begin(), digest.begin() + size, "")) == checksum;
}

/// Downloads the bytes that `partialFile` lacks. A sidecar file stores the ETag or modification time of the remote
/// file, which is sent as If-Range so that the download restarts if that file has changed.
void resumePartialDownload(const Download& download, const fs::path& partialFile, ProgressReporter& progress,
                           const TaskContext& context) {
    const fs::path versionFile = partialFile.string() + "-version";
    int64_t maxDownloadedSize = 0;
    for (int attemptsWithoutProgress = 0;; ++attemptsWithoutProgress) {
        auto size = static_cast<int64_t>(fs::file_size(partialFile));
        const std::string version = fs::exists(versionFile) ? readFile(versionFile) : "";
        const std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> ifRangeHeader(
            curl_slist_append(nullptr, ("If-Range: " + version).c_str()), curl_slist_free_all);
        HttpRequest request(download, context);
        if (size > 0) request.setOption(CURLOPT_RANGE, fmt::format("{}-", size).c_str());
        if (size > 0 && !version.empty()) request.setOption(CURLOPT_HTTPHEADER, ifRangeHeader.get());

        std::optional<OutputFile> file;
        const bool isComplete = request.execute([&](std::string_view bytes) {
            if (!file) {
                if (request.getStatusCode() != 206) {  // The response starts at offset 0.
                    size = 0;
                    auto headers = request.getHeaders();
                    writeFile(versionFile, headers.contains("etag") ? headers["etag"] : headers["last-modified"]);
                }
                file.emplace(partialFile, size > 0 ? std::ios::app : std::ios::trunc);
                progress.setTotal(request.getContentLength() < 0 ? 0 : size + request.getContentLength());
            }
            file->write(bytes);
            size += std::ssize(bytes);
            progress.setCompleted(size);
        });
        if (file) file->close();
        if (isComplete) break;
        if (request.getStatusCode() == 416 && size > 0) {  // The offset is beyond the end of the remote file.
            fs::resize_file(partialFile, 0);
            continue;
        }
        if (size > maxDownloadedSize) attemptsWithoutProgress = 0;
        maxDownloadedSize = std::max(maxDownloadedSize, size);
        request.retryOrThrow(attemptsWithoutProgress, download.url);
    }
    fs::remove(versionFile);
}

}  // namespace

std::optional<std::map<std::string, std::string>> fetchHeaders(const Download& download, const TaskContext& context) {
    for (int attempt = 0;; ++attempt) {
        HttpRequest request(download, context);
        request.setOption(CURLOPT_NOBODY, 1L);
        if (request.execute()) return request.getHeaders();
        if (request.getStatusCode() == 404) return std::nullopt;
        request.retryOrThrow(attempt, download.url);
    }
}

void fetchFile(const Download& download, const fs::path& target, const std::string& checksum,
               const TaskContext& context) {
    if (fs::exists(target)) return;
    ProgressReporter progress(context, "Downloading " + target.filename().string());
    fs::create_directories(fs::absolute(target).parent_path());
    const fs::path partialFile = target.string() + ".part";
    for (;; sleepUnlessCancelled(2, context)) {  // Waits while another process downloads the same file.
        const auto lock = FileLock::tryLock(partialFile);
        if (!lock) continue;
        if (fs::exists(target)) {
            fs::remove(partialFile);
            return;
        }
        resumePartialDownload(download, partialFile, progress, context);
        if (!checksum.empty() && !matchesChecksum(partialFile, checksum, context)) {
            fs::remove(partialFile);
            throw NetworkError("The download of {} is corrupt: its checksum is not {}. Try again.", download.url,
                               checksum);
        }
        flushToDisk(partialFile);
        fs::rename(partialFile, target);
        return;
    }
}

}  // namespace itsrec
