#include "features/tokenizer.h"

#include "util/json.h"

namespace itsrec {
namespace {

constexpr std::array<std::string_view, 5> specialTokens{"[UNK]", "[CLS]", "[SEP]", "[PAD]", "[MASK]"};

bool isUtf8LeadByte(char byte) { return (byte & 0xC0) != 0x80; }

/// Returns the offset and the text of the first literal special token in `text`, or {text.size(), ""} if there is none.
/// `transformers` maps such a literal to the id of the special token.
std::pair<size_t, std::string_view> findNextSpecialToken(std::string_view text) {
    for (size_t position = text.find('['); position != std::string_view::npos;
         position = text.find('[', position + 1)) {
        for (const std::string_view token : specialTokens) {
            if (text.substr(position).starts_with(token)) return {position, token};
        }
    }
    return {text.size(), {}};
}

}  // namespace

Tokenizer::Tokenizer(const fs::path& directory) {
    const auto addPiece = [&](std::string_view piece, int32_t id) {
        const int32_t pieceIndex = m_pieces.add(piece);
        m_ids.resize(m_pieces.size());
        m_ids[pieceIndex] = id;
    };
    if (fs::exists(directory / "vocab.txt")) {
        std::ifstream file = openInputFile(directory / "vocab.txt");
        int32_t id = 0;
        for (std::string piece; std::getline(file, piece); ++id)
            addPiece(piece.ends_with('\r') ? piece.substr(0, piece.size() - 1) : piece, id);
    } else {
        // Json preserves key order, which makes parsing an object with this many keys quadratic.
        const auto json = nlohmann::json::parse(readFile(directory / "tokenizer.json"));
        for (const auto& [piece, id] : json.at("model").at("vocab").items()) addPiece(piece, id);
    }

    const auto getRequiredTokenId = [&](std::string_view token) {
        if (const auto id = findTokenId(token)) return *id;
        throw InputError("The vocabulary in {} is not a WordPiece vocabulary: the token {} is missing.",
                         directory.string(), token);
    };
    m_unknownId = getRequiredTokenId("[UNK]");
    m_clsId = getRequiredTokenId("[CLS]");
    m_sepId = getRequiredTokenId("[SEP]");

    const fs::path configFile = directory / "tokenizer_config.json";
    Json config = fs::exists(configFile) ? readJsonFile(configFile) : Json::object();
    m_normalizerOptions.lowercase = config["do_lower_case"] != false;
    m_normalizerOptions.stripAccents =
        config["strip_accents"].is_null() ? m_normalizerOptions.lowercase : config["strip_accents"] == true;
    m_normalizerOptions.splitIdeographs = config["tokenize_chinese_chars"] != false;
}

std::optional<int32_t> Tokenizer::findTokenId(std::string_view piece) const {
    const auto pieceIndex = m_pieces.find(piece);
    return pieceIndex ? std::optional(m_ids[*pieceIndex]) : std::nullopt;
}

/// Appends the pieces of `word` by greedy longest-prefix matching. A word that cannot be segmented becomes one [UNK].
void Tokenizer::appendWordPieces(std::string_view word, TokenIds& tokens) const {
    constexpr int maxWordLength = 100;
    const size_t initialSize = tokens.size();
    bool isMatched = word.size() <= maxWordLength || std::ranges::count_if(word, isUtf8LeadByte) <= maxWordLength;
    std::string remainder;
    for (size_t prefixLength = 0; isMatched && word.size() > prefixLength; prefixLength = 2) {
        size_t end = word.size();
        std::optional<int32_t> id;
        for (; end > prefixLength; --end) {
            id = findTokenId(word.substr(0, end));
            if (id) break;
        }
        isMatched = id.has_value();
        tokens.push_back(id.value_or(m_unknownId));
        remainder = "##" + std::string(word.substr(end));
        word = remainder;
    }
    if (isMatched) return;
    tokens.resize(initialSize);
    tokens.push_back(m_unknownId);
}

TokenIds Tokenizer::encode(std::string_view text, size_t maxTokens) const {
    TokenIds tokens{m_clsId};
    while (!text.empty() && tokens.size() < maxTokens) {
        const auto [end, specialToken] = findNextSpecialToken(text);
        forEachToken(text.substr(0, end), m_normalizerOptions, [&](std::string_view word) {
            appendWordPieces(word, tokens);
            return tokens.size() < maxTokens;
        });
        if (!specialToken.empty()) tokens.push_back(findTokenId(specialToken).value_or(m_unknownId));
        text.remove_prefix(end + specialToken.size());
    }
    tokens.resize(std::min(tokens.size(), maxTokens - 1));
    tokens.push_back(m_sepId);
    return tokens;
}

}  // namespace itsrec
