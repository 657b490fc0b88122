#include "ui/shell/context_bar.h"

#include "ui/controllers/qt_text.h"
#include "ui/widgets/widget_factory.h"

namespace itsrec::ui {

ContextBar::ContextBar(SessionController& session)
    : m_session(session),
      m_nameLabel(createElidedLabel("title")),
      m_countsLabel(createLabel({}, "hint")),
      m_protocolLabel(createLabel({}, "badge")) {
    setObjectName("contextBar");
    setFixedHeight(44);
    m_nameLabel->setObjectName("datasetName");
    m_countsLabel->setObjectName("datasetCounts");
    m_protocolLabel->setObjectName("protocolName");
    setLayout(createHBox({m_nameLabel, m_countsLabel, Stretch(), m_protocolLabel}, 16));
    layout()->setContentsMargins(18, 10, 18, 10);
    connect(&session, &SessionController::datasetChanged, this, [this] { setCurrentPage(m_page); });
    connect(&session, &SessionController::pageContextChanged, this,
            [this](const QObject* page, const QString& name, const QString& protocol) {
                m_pageContexts[page] = {name, protocol};
                setCurrentPage(m_page);
            });
}

void ContextBar::setCurrentPage(const QObject* page) {
    m_page = page;
    const auto& [name, protocol] = m_pageContexts[page];
    const auto& dataset = m_session.dataset();
    const QString currentDatasetName = dataset ? toQString(dataset->source.getName()) : "No data loaded";
    m_nameLabel->setText(name.isEmpty() ? currentDatasetName : name);
    m_countsLabel->setText(dataset && name.isEmpty()
                               ? toQString(fmt::format("{}  ·  {}  ·  {}", pluralize(dataset->report.users, "user"),
                                                       pluralize(dataset->report.items, "item"),
                                                       pluralize(dataset->report.interactions, "interaction")))
                               : "");
    m_protocolLabel->setText(protocol);
    m_protocolLabel->setVisible(!protocol.isEmpty());
}

}  // namespace itsrec::ui
