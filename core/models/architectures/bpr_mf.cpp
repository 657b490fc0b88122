#include "models/network.h"

namespace itsrec {
namespace {

/// Matrix factorisation (Rendle et al., 2009): the hidden state is the user embedding, independent of the history.
/// For an unknown user it is the mean embedding of the history's items.
class BprMf : public Network {
public:
    explicit BprMf(const ModelInput& input)
        : Network(input, input.options.hiddenSize),
          m_userEmbedding(m_parameters, input.split, input.options.hiddenSize) {}

    std::vector<Example> makeExamples() const override {
        std::vector<Example> examples;
        for (UserIndex user = 0; user < m_split.dataset.getUserCount(); ++user) {
            for (int32_t position = 0; position < m_split.trainingLength[user]; ++position)
                examples.push_back({user, position, position + 1});
        }
        return examples;
    }

    void addExample(const Example& example, Random& /*random*/, PackedBatch& batch) const override {
        batch.addTarget(std::ssize(batch.users), example.user, getExampleItems(example).front());
        batch.addHistory(example.user, {});
    }

    void addQuery(const Query& query, PackedBatch& batch) const override {
        batch.stateIndices.push_back(std::ssize(batch.users));
        batch.addHistory(query.user, query.user == Query::unknownUser ? query.history : std::span<const ItemIndex>());
    }

    Tensor forward(const PackedBatch& batch, const Tensor& inputs, ForwardContext& forwardContext) const override {
        const Tensor userEmbeddings = m_userEmbedding(batch.users, forwardContext);
        for (int64_t row = 0; row < std::ssize(batch.users); ++row) {
            if (batch.users[row] == Query::unknownUser)
                userEmbeddings[row].copy_(inputs.slice(0, batch.offsets[row], batch.offsets[row + 1]).mean(0));
        }
        return forwardContext.dropout(userEmbeddings);
    }

private:
    UserEmbedding m_userEmbedding;
};

}  // namespace

std::unique_ptr<Network> makeBprMf(const ModelInput& input) { return std::make_unique<BprMf>(input); }

}  // namespace itsrec
