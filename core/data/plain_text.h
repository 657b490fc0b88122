#pragma once

#include <string>
#include <string_view>

namespace itsrec {

/// Returns `cell` as plain text: HTML is stripped, a serialised list is flattened, whitespace is collapsed and Unicode
/// is normalised to NFC. The result may be empty.
std::string stripMarkup(std::string_view cell);

/// Returns whether stripMarkup(cell) is non-empty. It skips the parsing if `cell` starts with a letter or digit.
bool hasPlainText(std::string_view cell);

}  // namespace itsrec
