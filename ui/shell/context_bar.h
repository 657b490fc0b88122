#pragma once

#include <QLabel>

#include "ui/controllers/session_controller.h"

namespace itsrec::ui {

/// Displays the dataset name and the evaluation protocol of the current page.
class ContextBar : public QFrame {
public:
    explicit ContextBar(SessionController& session);

    void setCurrentPage(const QObject* page);

private:
    const SessionController& m_session;
    const QObject* m_page = nullptr;
    std::map<const QObject*, std::pair<QString, QString>> m_pageContexts;
    QLabel* m_nameLabel;
    QLabel* m_countsLabel;
    QLabel* m_protocolLabel;
};

}  // namespace itsrec::ui
