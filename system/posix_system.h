// The real system, reached by this process itself with its own rights. Its account is the only one, and the operator.
// A call waits for as long as the file system does, so the service uses the subclasses in worker_systems.h.
#pragma once

#include "system/system.h"

namespace gridgate {

class PosixSystem : public System, public UserAccess {
public:
    PosixSystem();

    // Kills the commands that are running, ends all waits for workers, and refuses further ones, so that neither a hung
    // scheduler nor a hung share can delay a stop.
    void abandonCommands();

    // Undoes that, once all who were using the system have stopped.
    void allowCommands();

    // False once it has lost a part that it cannot work without.
    virtual bool isWhole() const { return true; }

    Instant now() const override;
    Moment steadyNow() const override;
    UserAccess& as(const std::string& account) override;
    UserAccess& asOperator() override { return *this; }
    UserAccess& asService() final { return *this; }
    UserAccess& asObserver() override { return *this; }
    void makeJobsDir(const Path& jobsDir) override;
    void makeAccountFolder(const Path& jobsDir, const std::string& account) override;
    void markShare(const Path& jobsDir) override;
    std::string readSiteFile(const Path& path) override { return readFile(path); }

    Account account() override { return account_; }
    CommandOutput run(const Command& command) override { return runCommand(command, abandon_); }
    void makeFolder(const Path& path) override;
    void write(const Path& path, std::string_view text) override;
    std::optional<std::string> read(const Path& path) override;
    std::optional<std::string> readLink(const Path& path) override;
    Strings list(const Path& folder) override;
    bool makeLink(const Path& path, const std::string& target) override;
    void touch(const Path& path) override;
    void tryWriting(const Path& folder) override;
    DiskSpace spaceIn(const Path& folder) override;
    FileFacts factsInside(const ConfinedPath& path) override { return confined::factsOf(path); }
    std::string readInside(const ConfinedPath& path, const FileFacts& file, int64_t offset, int64_t size) override {
        return confined::read(path, file, offset, size);
    }
    std::vector<FileEntry> listInside(const ConfinedPath& path) override { return confined::list(path); }
    void removeInside(const ConfinedPath& path) override { confined::removeExisting(path); }
    int64_t writeDraft(const ConfinedPath& path, const std::string& label, int64_t offset,
                       std::string_view bytes) override {
        return confined::writeDraft(path, label, offset, bytes);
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
