#include <ATen/CPUGeneratorImpl.h>

#include "features/tfidf_vectorizer.h"
#include "ops/device.h"
#include "ops/simd.h"
#include "ops/tensors.h"
#include "util/parallel.h"
#include "util/random.h"

// Latent semantic analysis: the embedding of a text is its L2-normalised TF-IDF vector, projected onto the leading
// right singular vectors of the matrix of the training groups' mean TF-IDF vectors.

namespace itsrec {
namespace {

constexpr size_t maxTfidfTerms = 30'000;
constexpr size_t maxSvdTrainingGroups = 20'000;

/// Computes sum += row @ dense. row: sparse, [k]; dense: [k, columnCount]; sum: [columnCount].
ITSREC_VECTORISED void addSparseDenseProduct(float* sum, const SparseVector& row, const float* dense,
                                             int64_t columnCount) {
    for (const auto& [column, weight] : row) ops::axpy(sum, dense + (column * columnCount), weight, columnCount);
}

class TfidfSvdEncoder : public Encoder {
public:
    explicit TfidfSvdEncoder(int threadCount) : m_threadCount(threadCount) {}

    std::string getFingerprint() const override { return "lexical-1"; }

    double estimateFlops(const Strings& texts) override {
        // Counting the terms of one byte of text takes about as long as this many floating-point operations.
        constexpr double flopsPerByte = 9000;
        double byteCount = 0;
        for (const std::string& text : texts) byteCount += static_cast<double>(text.size());
        return flopsPerByte * byteCount;
    }

    EncodingResult encode(const TextGroups& groups, const TaskContext& context) override {
        setThreadCount(1);  // The rounding of the dense linear algebra would otherwise depend on the thread count.
        std::vector<int32_t> trainingGroups = groups.trainingGroups;
        std::erase_if(trainingGroups,
                      [&](int32_t group) { return groups.offsets[group] == groups.offsets[group + 1]; });
        Random(1).shuffle(trainingGroups);
        trainingGroups.resize(std::min(trainingGroups.size(), maxSvdTrainingGroups));
        std::ranges::sort(trainingGroups);
        const TfidfVectorizer vectorizer(groups, trainingGroups, maxTfidfTerms, context);
        if (vectorizer.getTermCount() == 0)
            throw InputError(
                "text.encoder=lexical found an empty TF-IDF vocabulary: no term occurs in two of the {}. Remove that "
                "field from text.fields, or use text.encoder={}.",
                groups.name, miniLmModelId);

        const ProgressReporter fittingProgress(context, "Fitting TF-IDF + SVD on " + groups.name);
        std::vector<SparseVector> rows(trainingGroups.size());
        parallelFor(std::ssize(rows), m_threadCount, [&](int64_t row) {
            rows[row] = vectorizer.computeMeanTfidf(groups, trainingGroups[row], context);
        });
        const Tensor components = computeRandomizedSvd(rows, vectorizer.getTermCount(), context);

        const ProgressReporter encodingProgress(context, "Encoding " + groups.name);
        return {toMatrix(multiplySparseDense(
            groups.getGroupCount(), [&](int64_t group) { return vectorizer.computeMeanTfidf(groups, group, context); },
            components, context))};
    }

private:
    /// Returns S @ dense, where S has `rowCount` rows and getRow(i) returns its row i as a SparseVector.
    Tensor multiplySparseDense(int64_t rowCount, const auto& getRow, const Tensor& dense,
                               const TaskContext& context) const {
        const Tensor factor = dense.contiguous();
        const int64_t columnCount = factor.size(1);
        Tensor product = at::zeros({rowCount, columnCount});
        parallelFor(rowCount, m_threadCount, [&](int64_t row) {
            context.throwIfCancelled();
            addSparseDenseProduct(product.data_ptr<float>() + (row * columnCount), getRow(row),
                                  factor.data_ptr<float>(), columnCount);
        });
        return product;
    }

    /// Returns the leading right singular vectors of the sparse matrix `rows`: [termCount, components]. It uses a
    /// randomised SVD (Halko, Martinsson and Tropp, 2011) with one power iteration.
    Tensor computeRandomizedSvd(const std::vector<SparseVector>& rows, int64_t termCount,
                                const TaskContext& context) const {
        std::vector<SparseVector> columns(termCount);
        for (int32_t row = 0; row < std::ssize(rows); ++row) {
            context.throwIfCancelled();
            for (const auto& [term, weight] : rows[row]) columns[term].emplace_back(row, weight);
        }
        const auto multiplyRows = [&](const std::vector<SparseVector>& sparse, const Tensor& dense) {
            return multiplySparseDense(
                std::ssize(sparse), [&](int64_t row) -> const SparseVector& { return sparse[row]; }, dense, context);
        };
        const int64_t sketchSize = std::min({maxTfidfSvdDim + 16, termCount, std::ssize(rows)});
        Tensor basis = at::randn({termCount, sketchSize}, at::detail::createCPUGenerator(1));
        for (int iteration = 0; iteration < 2; ++iteration)
            basis = multiplyRows(columns, std::get<0>(at::linalg_qr(multiplyRows(rows, basis))));

        // linalg_eigh returns the eigenvalues in ascending order.
        const auto [eigenvalues, eigenvectors] = at::linalg_eigh(basis.t().mm(basis).to(at::kDouble));
        const int64_t componentCount =
            std::min(maxTfidfSvdDim, (eigenvalues > eigenvalues.max() * 1e-5).sum().item<int64_t>());
        return basis.mm((eigenvectors / eigenvalues.sqrt()).flip(1).narrow(1, 0, componentCount).to(at::kFloat));
    }

    int m_threadCount;
};

}  // namespace

std::unique_ptr<Encoder> openTfidfSvdEncoder(const EncoderOptions& options) {
    return std::make_unique<TfidfSvdEncoder>(options.threadCount);
}

}  // namespace itsrec
