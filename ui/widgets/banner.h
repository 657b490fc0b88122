#pragma once

#include <QFrame>
#include <QLabel>

namespace itsrec::ui {

/// An inline error or information message with optional action buttons. It is hidden while the message is empty.
class Banner : public QFrame {
public:
    enum class Kind : uint8_t { Error, Note };
    struct Action {
        QString text;
        std::function<void()> callback;
    };

    Banner(Kind kind, const QString& name);

    /// Replaces the message and the buttons. Their object names are the banner's, followed by Action, Action2 and so
    /// on.
    void showMessage(const QString& message, const std::vector<Action>& actions = {});
    void clear() { showMessage({}); }
    QString message() const { return m_messageLabel->text(); }

private:
    QLabel* m_messageLabel;
    QLayout* m_buttonLayout;
};

}  // namespace itsrec::ui
