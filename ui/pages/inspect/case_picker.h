#pragma once

#include <QComboBox>
#include <QLineEdit>
#include <QTabWidget>

#include "experiment/recommender.h"
#include "report/tables/table.h"

namespace itsrec::ui {

class ItemSearch;
class TableView;

/// Selects the query to inspect: the test case of a user, or a custom history of items.
class CasePicker : public QTabWidget {
    Q_OBJECT

public:
    /// `customHistory` applies only if `evalCase` is std::nullopt.
    struct Selection {
        std::optional<EvalCase> evalCase;
        std::vector<ItemIndex> customHistory;
    };

    /// The user lists to select from. The first two are empty unless two runs are compared.
    struct UserTables {
        Table largestGains;   ///< The users whose target item the second run ranks better, by the largest margin.
        Table largestLosses;  ///< The users whose target item the second run ranks worse, by the largest margin.
        Table allUsers;
    };

    explicit CasePicker(const fs::path& workspace);

    /// Lists the users and items of `model`. The custom history is cleared if the dataset changes.
    void setModel(std::shared_ptr<const Recommender> model, UserTables userTables);
    /// Releases the model, and empties the user and item lists.
    void clearModel();
    Selection getSelection() const;

signals:
    void selectionChanged();

private:
    /// The entries of m_userFilterCombo, in order.
    enum UserFilter : uint8_t { LargestGains, LargestLosses, AllUsers };
    enum Tab : uint8_t { UserTab, CustomHistoryTab };

    void refreshUserList();
    void appendHistoryItem(ItemIndex item);

    std::shared_ptr<const Recommender> m_model;
    UserTables m_userTables;
    std::string m_datasetFingerprint;  ///< The dataset that the item indices of m_customHistory refer to.
    std::vector<ItemIndex> m_customHistory;

    QComboBox* m_userFilterCombo;
    QLineEdit* m_userSearch;
    TableView* m_userTableView;
    ItemSearch* m_itemSearch;
};

}  // namespace itsrec::ui
