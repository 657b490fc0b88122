#include "train/adam_rows.h"

#include <cmath>

#include "ops/kernel.h"

namespace itsrec {
namespace {

constexpr size_t prefetchRowDistance = 4;  // The hardware prefetcher cannot predict the order of the rows.

struct AdamRowView {
    AdamRowView(const AdamRows& state, int64_t row)
        : weights(state.weights + (row * state.rowSize)),
          expAvg(state.expAvg + (row * state.rowSize)),
          expAvgSq(state.expAvgSq + (row * state.rowSize)),
          rowSize(state.rowSize) {}

    [[gnu::always_inline]] void prefetch() const {
        ops::prefetch(weights, rowSize);
        ops::prefetch(expAvg, rowSize);
        ops::prefetch(expAvgSq, rowSize);
    }

    [[gnu::always_inline]] float computeUpdatedWeight(const DeferredUpdate& deferredUpdate, int64_t i) const {
        return (deferredUpdate.weightScale * weights[i]) -
               (deferredUpdate.stepSize * expAvg[i] / (std::sqrt(expAvgSq[i]) + deferredUpdate.epsilon));
    }

    /// Flushes tiny values to zero: a row without gradients would otherwise decay into denormals, which are slow.
    [[gnu::always_inline]] void storeElement(int64_t i, float weight, float firstMoment, float secondMoment) const {
        weights[i] = std::abs(weight) < 1e-15F ? 0 : weight;
        expAvg[i] = std::abs(firstMoment) < 1e-25F ? 0 : firstMoment;
        expAvgSq[i] = secondMoment;
    }

    [[gnu::always_inline]] void applyDeferredUpdate(const DeferredUpdate deferredUpdate) const {
#pragma omp simd
        for (int64_t i = 0; i < rowSize; ++i)
            storeElement(i, computeUpdatedWeight(deferredUpdate, i), deferredUpdate.beta1Power * expAvg[i],
                         deferredUpdate.beta2Power * expAvgSq[i]);
    }

    [[gnu::always_inline]] void step(const AdamUpdate update, const float* gradient) const {
        constexpr auto beta1 = static_cast<float>(AdamUpdate::beta1);
        constexpr auto beta2 = static_cast<float>(AdamUpdate::beta2);
        constexpr auto oneMinusBeta1 = static_cast<float>(1 - AdamUpdate::beta1);
        constexpr auto oneMinusBeta2 = static_cast<float>(1 - AdamUpdate::beta2);
#pragma omp simd
        for (int64_t i = 0; i < rowSize; ++i) {
            const float weight = update.weightScale * weights[i];
            const float effectiveGradient = (update.gradientScale * gradient[i]) + (update.l2Penalty * weight);
            const float firstMoment = (beta1 * expAvg[i]) + (oneMinusBeta1 * effectiveGradient);
            const float secondMoment = (beta2 * expAvgSq[i]) + (oneMinusBeta2 * effectiveGradient * effectiveGradient);
            storeElement(i, weight - (update.stepSize * firstMoment / (std::sqrt(secondMoment) + update.epsilon)),
                         firstMoment, secondMoment);
        }
    }

    float* weights;
    float* expAvg;
    float* expAvgSq;
    int64_t rowSize;
};

ITSREC_VECTORISED void accumulateGradientRow(float* sum, const float* row, int64_t rowSize) {
    ops::axpy(sum, row, 1, rowSize);
}

ITSREC_VECTORISED void updateAdamRows(AdamRows& state, std::span<const int64_t> rows, AdamUpdate update,
                                      std::span<const DeferredUpdate> deferredUpdates) {
    const std::vector<float> zeros(state.rowSize);
    for (size_t index = 0; index < rows.size(); ++index) {
        if (index + prefetchRowDistance < rows.size()) {
            AdamRowView(state, rows[index + prefetchRowDistance]).prefetch();
            if (const float* nextGradient = state.rowGradients[rows[index + prefetchRowDistance]])
                ops::prefetch(nextGradient, state.rowSize);
        }
        const AdamRowView row(state, rows[index]);
        const size_t lastUpdateStep =
            std::exchange(state.lastUpdateSteps[rows[index]], static_cast<uint8_t>(deferredUpdates.size()));
        if (lastUpdateStep + 1 < deferredUpdates.size()) row.applyDeferredUpdate(deferredUpdates[lastUpdateStep]);
        const float* gradient = std::exchange(state.rowGradients[rows[index]], nullptr);
        row.step(update, gradient != nullptr ? gradient : zeros.data());
    }
}

ITSREC_VECTORISED void flushAdamRows(AdamRows& state, int64_t first, int64_t end,
                                     std::span<const DeferredUpdate> deferredUpdates) {
    for (int64_t row = first; row < end; ++row) {
        const size_t lastUpdateStep = std::exchange(state.lastUpdateSteps[row], 0);
        if (lastUpdateStep + 1 < deferredUpdates.size())
            AdamRowView(state, row).applyDeferredUpdate(deferredUpdates[lastUpdateStep]);
    }
}

ITSREC_VECTORISED void readAdamRows(const AdamRows& state, std::span<const int64_t> rows,
                                    std::span<const DeferredUpdate> deferredUpdates, float* output) {
    for (size_t index = 0; index < rows.size(); ++index, output += state.rowSize) {
        if (index + prefetchRowDistance < rows.size()) AdamRowView(state, rows[index + prefetchRowDistance]).prefetch();
        const AdamRowView row(state, rows[index]);
        const size_t lastUpdateStep = state.lastUpdateSteps[rows[index]];
        if (lastUpdateStep + 1 == deferredUpdates.size()) {
            std::copy_n(row.weights, row.rowSize, output);
            continue;
        }
        const DeferredUpdate deferredUpdate = deferredUpdates[lastUpdateStep];
#pragma omp simd
        for (int64_t i = 0; i < row.rowSize; ++i) output[i] = row.computeUpdatedWeight(deferredUpdate, i);
    }
}

}  // namespace

void DeferredUpdate::accumulateStep(const AdamUpdate& update) {
    if (epsilon == 0) epsilon = update.epsilon;  // Use the epsilon of the first step, whose update is the largest.
    beta1Power *= static_cast<float>(AdamUpdate::beta1);
    beta2Power *= static_cast<float>(AdamUpdate::beta2);
    weightScale *= update.weightScale;
    stepSize = (update.weightScale * stepSize) + (update.stepSize * beta1Power / std::sqrt(beta2Power));
}

void AdamRows::addGradient(const int64_t* rows, std::span<float> values, int64_t first, int64_t end,
                           std::vector<int64_t>& updatedRows) {
    for (int64_t index = 0; index < std::ssize(values) / rowSize; ++index) {
        const int64_t row = rows != nullptr ? rows[index] : index;
        if (row < first || row >= end) continue;
        if (rowGradients[row] == nullptr) {
            rowGradients[row] = &values[index * rowSize];
            updatedRows.push_back(row);
        } else {
            accumulateGradientRow(rowGradients[row], &values[index * rowSize], rowSize);
        }
    }
}

void AdamRows::step(std::span<const int64_t> rows, const AdamUpdate& update,
                    std::span<const DeferredUpdate> deferredUpdates) {
    updateAdamRows(*this, rows, update, deferredUpdates);
}

void AdamRows::flushDeferredUpdates(int64_t first, int64_t end, std::span<const DeferredUpdate> deferredUpdates) {
    flushAdamRows(*this, first, end, deferredUpdates);
}

void AdamRows::readRows(std::span<const int64_t> rows, std::span<const DeferredUpdate> deferredUpdates,
                        float* output) const {
    readAdamRows(*this, rows, deferredUpdates, output);
}

}  // namespace itsrec
