#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <deque>
#include <optional>
#include <string>

#include "util/hash.h"

namespace itsrec {

/// Maps each distinct string to a dense index, in order of first insertion.
class StringInterner {
public:
    StringInterner() = default;
    StringInterner(const StringInterner&) = delete;
    StringInterner& operator=(const StringInterner&) = delete;

    /// Returns the index of `id`, inserting it if it is absent.
    int32_t add(std::string_view id) {
        if (const auto existing = find(id)) return *existing;
        return m_index.emplace(m_ids.emplace_back(id), size()).first->second;
    }

    /// Returns the index of `id`, or std::nullopt if it is absent.
    std::optional<int32_t> find(std::string_view id) const {
        const auto entry = m_index.find(id);
        return entry != m_index.end() ? std::optional(entry->second) : std::nullopt;
    }

    const std::string& operator[](int32_t index) const { return m_ids[index]; }
    int32_t size() const { return static_cast<int32_t>(m_index.size()); }

private:
    struct Hash {
        size_t operator()(std::string_view id) const { return hash64(id); }
    };

    std::deque<std::string> m_ids;  ///< A deque keeps element addresses stable for the keys of `m_index`.
    boost::unordered_flat_map<std::string_view, int32_t, Hash> m_index;
};

}  // namespace itsrec
