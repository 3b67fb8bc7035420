// The real system in personal mode, where whoever started the program is both the only account and the operator.
#pragma once

#include "system/system.h"

namespace gridgate {

class PosixSystem : public System, public Actor {
public:
    PosixSystem();

    // Kills the commands that are running and refuses further ones, so that a hung scheduler cannot delay a stop.
    void abandonCommands();

    // False once it has lost a part that it cannot work without.
    virtual bool isWhole() const { return true; }

    Instant now() const override;
    Actor& as(const std::string& account) override;
    Actor& asOperator() override { return *this; }
    Actor& asService() final { return *this; }
    std::string readSiteFile(const Path& path) override { return readFile(path); }

    Account account() override { return account_; }
    CommandOutput run(const Command& command) override { return runCommand(command, abandon_); }
    void makeFolder(const Path& path) override;
    void write(const Path& path, std::string_view text) override;
    std::optional<std::string> read(const Path& path) override;
    std::optional<std::string> readLink(const Path& path) override;
    Strings list(const Path& folder) override;
    bool makeLink(const Path& path, const std::string& target) override;
    Descriptor openInside(const ConfinedPath& path) override;
    std::vector<FileEntry> listInside(const ConfinedPath& path) override { return confined::list(path); }
    Descriptor openDraft(const ConfinedPath& path, const std::string& label) override {
        return confined::openDraft(path, label);
    }
    void closeDraft(const ConfinedPath& path, const std::string& label, DraftFate fate) override {
        confined::closeDraft(path, label, fate);
    }
    Descriptor startTransfers() override;
    void remove(const Path& path) override;

    GatedScript startScript(const Path& script, const Environment& environment, const Path& log) override {
        return startGatedScript(script, environment, log);
    }

    void signalSession(pid_t leader, int signal, const std::string& variable) override {
        sendToSession(leader, signal, variable);
    }

protected:
    // Readable once commands have been abandoned.
    const Descriptor& abandonment() const { return abandon_; }

private:
    Account account_;
    Descriptor abandon_;
};

}  // namespace gridgate
