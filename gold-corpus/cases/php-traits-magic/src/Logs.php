<?php

namespace Shop;

trait Logs
{
    public function log() {}
}
