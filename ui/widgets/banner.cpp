#include "ui/widgets/banner.h"

#include "ui/widgets/widget_factory.h"

namespace itsrec::ui {

Banner::Banner(Kind kind, const QString& name) : m_messageLabel(createWrappedLabel()), m_buttonLayout(createHBox({})) {
    setObjectName(name);
    setProperty("role", kind == Kind::Error ? "error" : "note");
    setLayout(createHBox({{m_messageLabel, 1}, m_buttonLayout}));
    layout()->setContentsMargins(12, 8, 12, 8);
    hide();
}

void Banner::showMessage(const QString& message, const std::vector<Action>& actions) {
    m_messageLabel->setText(message);
    clearLayout(m_buttonLayout);
    for (const Action& action : actions) {
        const int buttonNumber = m_buttonLayout->count() + 1;
        QPushButton* actionButton = createButton(
            action.text, objectName() + "Action" + (buttonNumber > 1 ? QString::number(buttonNumber) : ""));
        connect(actionButton, &QPushButton::clicked, this, action.callback);
        m_buttonLayout->addWidget(actionButton);
    }
    setVisible(!message.isEmpty());
}

}  // namespace itsrec::ui
