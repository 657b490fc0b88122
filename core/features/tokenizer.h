#pragma once

#include <array>

#include "data/string_interner.h"
#include "features/basic_tokenizer.h"
#include "util/files.h"

namespace itsrec {

using TokenIds = std::vector<int32_t>;

/// BERT's WordPiece tokenizer. encode() is thread-safe.
class Tokenizer {
public:
    /// Loads vocab.txt or tokenizer.json, and the optional tokenizer_config.json, from `directory`. Throws InputError
    /// if
    /// the vocabulary does not contain [UNK], [CLS] and [SEP].
    explicit Tokenizer(const fs::path& directory);

    /// Returns the ids of [CLS], the word pieces of `text` and [SEP]. The pieces are truncated to fit `maxTokens` ids.
    TokenIds encode(std::string_view text, size_t maxTokens) const;

private:
    void appendWordPieces(std::string_view word, TokenIds& tokens) const;
    std::optional<int32_t> findTokenId(std::string_view piece) const;

    StringInterner m_pieces;
    TokenIds m_ids;  ///< The token id of each index of m_pieces.
    NormalizerOptions m_normalizerOptions;
    int32_t m_unknownId = 0;
    int32_t m_clsId = 0;
    int32_t m_sepId = 0;
};

}  // namespace itsrec
