<?php

namespace Shop\Log;

class Logger
{
    public function info() {}
}
