class Jobs {
    static class Daily {
        void run() {}
    }

    static class Weekly {
        void run() {}
    }

    Daily job;

    void start(Weekly job) {
        job.run();
        this.job.run();
    }
}
