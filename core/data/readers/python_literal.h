#pragma once

#include <string>
#include <string_view>

namespace itsrec {

/// Returns `literal` with its Python quotes, escapes, True, False and None converted to JSON. No code is evaluated:
/// input that is not a literal yields invalid JSON.
std::string convertPythonLiteralToJson(std::string_view literal);

}  // namespace itsrec
