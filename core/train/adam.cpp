#include "train/adam.h"

#include <cmath>
#include <numeric>

#include "ops/kernel.h"
#include "ops/ops.h"
#include "util/parallel.h"

namespace itsrec {
namespace {

constexpr double adamEpsilon = 1e-8;

}  // namespace

Adam::Adam(const Parameters& parameters, double learningRate, int threadCount)
    : m_learningRate(learningRate), m_threadCount(threadCount) {
    for (const auto& [name, value, isEmbedding] : parameters.getAll()) {
        const Tensor expAvg = at::zeros_like(value);
        const Tensor expAvgSq = at::zeros_like(value);
        const int64_t rowCount = value.numel() / value.size(-1);
        m_slots.push_back({.name = name,
                           .weights = value.detach(),
                           .expAvg = expAvg,
                           .expAvgSq = expAvgSq,
                           .rows = {.weights = ops::getFloatData(value),
                                    .expAvg = ops::getFloatData(expAvg),
                                    .expAvgSq = ops::getFloatData(expAvgSq),
                                    .rowSize = value.size(-1),
                                    .lastUpdateSteps = std::vector<uint8_t>(rowCount),
                                    .rowGradients = std::vector<float*>(rowCount)}});
    }
}

size_t Adam::findSlotIndex(const Tensor& parameter) const {
    const auto isSameParameter = [&](const Slot& slot) { return slot.weights.is_alias_of(parameter); };
    return std::ranges::find_if(m_slots, isSameParameter) - m_slots.begin();
}

void Adam::forEachRowShard(const std::function<void(size_t, int64_t, int64_t)>& visit) const {
    parallelFor(m_threadCount, m_threadCount, [&](int64_t shard) {
        for (size_t slot = 0; slot < m_slots.size(); ++slot) {
            const int64_t rowCount = std::ssize(m_slots[slot].rows.lastUpdateSteps);
            visit(slot, rowCount * shard / m_threadCount, rowCount * (shard + 1) / m_threadCount);
        }
    });
}

void Adam::step(std::span<const Gradient* const> gradients, StepOptions options) {
    if (!m_slots.front().weights.is_cpu()) {
        referenceStep(gradients, options);
        return;
    }
    std::vector<std::vector<const Gradient*>> gradientsBySlot(m_slots.size());
    for (const Gradient* gradient : gradients) gradientsBySlot[findSlotIndex(gradient->parameter)].push_back(gradient);
    float& storedStepCount = *ops::getFloatData(m_stepCount);
    ++storedStepCount;
    const double stepCount = storedStepCount;
    const double biasCorrection = std::sqrt(1 - std::pow(AdamUpdate::beta2, stepCount));
    const AdamUpdate update{
        .stepSize = static_cast<float>(m_learningRate * biasCorrection / (1 - std::pow(AdamUpdate::beta1, stepCount))),
        .epsilon = static_cast<float>(adamEpsilon * biasCorrection),
        .gradientScale = static_cast<float>(options.gradientScale),
        .l2Penalty = static_cast<float>(options.gradientScale * options.l2Penalty),
        .weightScale = static_cast<float>(1 - (m_learningRate * options.decoupledWeightDecay))};
    forEachRowShard([&](size_t slot, int64_t first, int64_t end) {
        AdamRows& rows = m_slots[slot].rows;
        std::vector<int64_t> updatedRows;
        for (const Gradient* gradient : gradientsBySlot[slot]) {
            rows.addGradient(gradient->rows.defined() ? gradient->rows.const_data_ptr<int64_t>() : nullptr,
                             {ops::getFloatData(gradient->values), static_cast<size_t>(gradient->values.numel())},
                             first, end, updatedRows);
        }
        if (options.l2Penalty > 0) {  // The L2 penalty makes the gradient of every row non-zero.
            updatedRows.resize(end - first);
            std::iota(updatedRows.begin(), updatedRows.end(), first);
        }
        rows.step(updatedRows, update, m_deferredUpdates);
    });
    for (DeferredUpdate& deferredUpdate : m_deferredUpdates) deferredUpdate.accumulateStep(update);
    m_deferredUpdates.emplace_back();
    if (m_deferredUpdates.size() > std::numeric_limits<uint8_t>::max()) flushDeferredUpdates();
}

Tensor Adam::readRows(const Tensor& table, const Tensor& rows) const {
    if (!table.is_cpu()) return table.index_select(0, rows);
    Tensor values = at::empty({rows.numel(), table.size(1)});
    m_slots[findSlotIndex(table)].rows.readRows({rows.const_data_ptr<int64_t>(), static_cast<size_t>(rows.numel())},
                                                m_deferredUpdates, ops::getFloatData(values));
    return values;
}

void Adam::flushDeferredUpdates() {
    forEachRowShard([&](size_t slot, int64_t first, int64_t end) {
        m_slots[slot].rows.flushDeferredUpdates(first, end, m_deferredUpdates);
    });
    m_deferredUpdates = {DeferredUpdate()};
}

void Adam::referenceStep(std::span<const Gradient* const> gradients, StepOptions options) {
    std::vector<Tensor> weights;
    std::vector<Tensor> gradientSums;
    std::vector<Tensor> expAvg;
    std::vector<Tensor> expAvgSq;
    for (const Slot& slot : m_slots) {
        weights.push_back(slot.weights);
        gradientSums.push_back(at::zeros_like(slot.weights));
        expAvg.push_back(slot.expAvg);
        expAvgSq.push_back(slot.expAvgSq);
    }
    for (const Gradient* gradient : gradients) {
        const Tensor& sum = gradientSums[findSlotIndex(gradient->parameter)];
        if (gradient->rows.defined()) {
            ops::scatterAdd(sum, gradient->rows, gradient->values);
        } else {
            sum.add_(gradient->values);
        }
    }
    at::_foreach_mul_(gradientSums, options.gradientScale);
    at::_foreach_mul_(weights, 1 - (m_learningRate * options.decoupledWeightDecay));
    m_stepCount.add_(1);
    const std::vector stepTensors(weights.size(), m_stepCount[0].to(weights.front().device()));
    at::_fused_adam_(weights, gradientSums, expAvg, expAvgSq, {}, stepTensors, m_learningRate, AdamUpdate::beta1,
                     AdamUpdate::beta2, options.gradientScale * options.l2Penalty, adamEpsilon, /*amsgrad=*/false,
                     /*maximize=*/false);
}

NamedTensors Adam::getStateDict() const {
    NamedTensors tensors{{"steps", m_stepCount}};
    for (const Slot& slot : m_slots) {
        tensors["mean." + slot.name] = slot.expAvg;
        tensors["square." + slot.name] = slot.expAvgSq;
    }
    return tensors;
}

}  // namespace itsrec
