#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace itsrec {

/// The options do_lower_case, strip_accents and tokenize_chinese_chars of tokenizer_config.json.
struct NormalizerOptions {
    bool lowercase = true;
    bool stripAccents = true;
    bool splitIdeographs = true;
};

/// Normalises the UTF-8 `text` and calls `visit` for each token, until `visit` returns false. Like BERT's
/// BasicTokenizer, it splits at whitespace, and around each punctuation mark and CJK ideograph.
void forEachToken(std::string_view text, const NormalizerOptions& options,
                  const std::function<bool(std::string_view)>& visit);

/// Returns `text` without its non-ASCII bytes, as `text.english_only` requires.
std::string removeNonAscii(std::string text);

}  // namespace itsrec
