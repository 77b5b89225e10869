use expect_test::expect;

use crate::check::{check_dead, check_edges, check_routes};

#[test]
fn prefixes_versions_and_module_paths_are_composed() {
    check_routes(
        r#"
=== src/main.ts
import { NestFactory } from '@nestjs/core';
import { RequestMethod, VersioningType } from '@nestjs/common';
import { AppModule } from './app';
async function start() {
  const app = await NestFactory.create(AppModule);
  app.setGlobalPrefix(app.get(ConfigService).get('app.prefix'), { exclude: [{ path: 'health', method: RequestMethod.GET }] });
  app.enableVersioning({ type: VersioningType.URI, defaultVersion: '1' });
}
start();
=== src/config.ts
export default registerAs('app', () => ({ prefix: process.env.PREFIX || 'api' }));
=== src/app.ts
import { Module } from '@nestjs/common';
import { RouterModule } from '@nestjs/core';
import { Health, Users } from './controllers';
@Module({ controllers: [Users] })
class UsersModule {}
@Module({
  imports: [UsersModule, RouterModule.register([{ path: 'admin', children: [UsersModule] }])],
  controllers: [Health],
})
export class AppModule {}
=== src/controllers.ts
import { Controller, Delete, Get, Post, Version, VERSION_NEUTRAL } from '@nestjs/common';
abstract class Crud {
  @Get(':id') read() {}
  @Delete(':id') remove() {}
}
@Controller('users')
export class Users extends Crud {
  remove() {}
  @Version(['2', '3']) @Post() add() {}
  @Get(process.env.EXTRA) extra() {}
}
@Controller({ path: 'health', version: VERSION_NEUTRAL })
export class Health {
  @Get() check() {}
  @Post() reset() {}
}
=== src/decoy.ts
import { Controller, Get } from 'another-framework';
@Controller('decoy')
export class Decoy { @Get() list() {} }
=== worker/main.ts
import { Controller, Get, Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
@Controller('jobs')
class Jobs { @Get() list() {} }
@Module({ controllers: [Jobs] })
class WorkerModule {}
function log() {}
(await NestFactory.create(WorkerModule)).use(log);
=== test/users.spec.ts
import * as request from 'supertest';
it('reads', () => request(app.getHttpServer()).get('/api/v1/admin/users/7'));
it('is no request', () => cache.get('/jobs'));
"#,
        expect![[r#"
            GET /api/v1/admin/users/{id} -> src/controllers.ts::Crud.read
              from test/users.spec.ts:2 <it reads>
            POST /api/v2/admin/users -> src/controllers.ts::Users.add
            POST /api/v3/admin/users -> src/controllers.ts::Users.add
            GET /api/v1/admin/users/{?} -> src/controllers.ts::Users.extra
            GET /health -> src/controllers.ts::Health.check
            POST /api/health -> src/controllers.ts::Health.reset
            GET /jobs -> worker/main.ts::Jobs.list behind worker/main.ts::log
        "#]],
    );
}

#[test]
fn middleware_and_enhancers_stand_before_their_routes() {
    check_routes(
        r#"
=== parts.ts
import { applyDecorators, UseGuards } from '@nestjs/common';
export class Log { use() {} }
export class Signed { canActivate() {} }
export class Admin { canActivate() {} }
export class Timing { intercept() {} }
export const AdminOnly = () => applyDecorators(UseGuards(Admin));
=== app.ts
import { Controller, Get, Module, UseInterceptors } from '@nestjs/common';
import { APP_GUARD } from '@nestjs/core';
import { AdminOnly, Log, Signed, Timing } from './parts';
@Controller('a')
@UseInterceptors(new Timing())
class A {
  @Get('open') open() {}
  @Get('closed') @AdminOnly() closed() {}
}
@Controller('b')
class B { @Get() list() {} }
@Module({ controllers: [A, B], providers: [{ provide: APP_GUARD, useClass: Signed }] })
class AppModule {
  configure(consumer) { consumer.apply(Log).exclude('a/open').forRoutes(A); }
}
"#,
        expect![[r#"
            GET /a/open -> app.ts::A.open behind parts.ts::Signed.canActivate behind parts.ts::Timing.intercept
            GET /a/closed -> app.ts::A.closed behind parts.ts::Log.use behind parts.ts::Signed.canActivate behind parts.ts::Admin.canActivate behind parts.ts::Timing.intercept
            GET /b -> app.ts::B.list behind parts.ts::Signed.canActivate
        "#]],
    );
}

#[test]
fn a_token_leads_to_what_is_provided_for_it() {
    check_edges(
        r#"
=== parts.ts
export const MAILER = Symbol('mailer');
export class Smtp { send() {} }
export class Fax { send() {} }
export abstract class Store { abstract load(); }
export class Disk extends Store { load() {} }
export class Clock { now() {} }
=== module.ts
import { Clock, Disk, MAILER, Smtp, Store } from './parts';
export const providers = [
  { provide: MAILER, useClass: Smtp },
  { provide: 'ALIAS', useExisting: MAILER },
  { provide: Store, useClass: Disk },
  { provide: 'CLOCK', useFactory: () => new Clock() },
];
=== service.ts
import { Inject, Injectable } from '@nestjs/common';
import { MAILER, Store } from './parts';
@Injectable()
export class Service {
  @Inject('CLOCK') clock;
  constructor(
    @Inject(MAILER) private mailer: any,
    @Inject('ALIAS') private other: any,
    private store: Store,
    private plain: any,
  ) {}
  run() {
    this.mailer.send();
    this.other.send();
    this.store.load();
    this.clock.now();
    this.plain.send();
  }
}
"#,
        expect![[r#"
            service.ts:5 Service.clock calls module.ts::providers.useFactory (framework:nestjs)
            service.ts:7 Service.constructor instantiate parts.ts::Smtp (framework:nestjs)
            service.ts:8 Service.constructor instantiate parts.ts::Smtp (framework:nestjs)
            service.ts:13 Service.run calls parts.ts::Smtp.send (framework:nestjs)
            service.ts:14 Service.run calls parts.ts::Smtp.send (framework:nestjs)
            service.ts:15 Service.run calls parts.ts::Disk.load (framework:nestjs)
            service.ts:16 Service.run calls parts.ts::Clock.now (framework:nestjs)
        "#]],
    );
}

#[test]
fn events_commands_and_jobs_reach_their_handlers() {
    check_edges(
        r#"
=== handlers.ts
import { Process, Processor } from '@nestjs/bull';
import { CommandHandler } from '@nestjs/cqrs';
import { OnEvent } from '@nestjs/event-emitter';
import { MessagePattern } from '@nestjs/microservices';
export class Rename {}
export class Listeners {
  @OnEvent('order.paid') paid() {}
  @OnEvent('order.*') any() {}
  @OnEvent('user.left') left() {}
  @MessagePattern({ cmd: 'sum' }) sum() {}
}
@CommandHandler(Rename)
export class Renamer { execute() {} }
@Processor('mail')
export class Mail {
  @Process('welcome') welcome() {}
  @Process({ name: 'bye' }) bye() {}
}
=== sender.ts
import { InjectQueue } from '@nestjs/bull';
import { CommandBus } from '@nestjs/cqrs';
import { EventEmitter2 } from '@nestjs/event-emitter';
import { ClientProxy } from '@nestjs/microservices';
import { Queue } from 'bull';
import { Rename } from './handlers';
export class Sender {
  constructor(
    private events: EventEmitter2,
    private bus: CommandBus,
    private client: ClientProxy,
    @InjectQueue('mail') private mail: Queue,
    @InjectQueue('other') private other: Queue,
  ) {}
  run(socket, name) {
    this.events.emit('order.paid');
    socket.emit('user.left');
    this.bus.execute(new Rename());
    this.client.send({ cmd: 'sum' }, []);
    this.mail.add('welcome', {});
    this.mail.add(name, {});
    this.other.add('welcome', {});
  }
}
"#,
        expect![[r#"
            sender.ts:16 Sender.run calls handlers.ts::Listeners.paid (framework:nestjs)
            sender.ts:16 Sender.run calls handlers.ts::Listeners.any (framework:nestjs)
            sender.ts:18 Sender.run calls handlers.ts::Renamer.execute (framework:nestjs)
            sender.ts:19 Sender.run calls handlers.ts::Listeners.sum (framework:nestjs)
            sender.ts:20 Sender.run calls handlers.ts::Mail.welcome (framework:nestjs)
            sender.ts:21 Sender.run calls handlers.ts::Mail.welcome (framework:nestjs), possible
            sender.ts:21 Sender.run calls handlers.ts::Mail.bye (framework:nestjs), possible
        "#]],
    );
}

#[test]
fn an_unused_method_of_a_provider_is_dead_but_its_hooks_are_not() {
    check_dead(
        r#"
=== server/main.ts
import { NestFactory } from '@nestjs/core';
import { AppModule } from './app';
async function start() { await NestFactory.create(AppModule); }
start();
=== server/app.ts
import { Injectable, Module, OnModuleInit } from '@nestjs/common';
import { Cron } from '@nestjs/schedule';
@Injectable()
export class Service implements OnModuleInit {
  constructor() {}
  onModuleInit() {}
  onApplicationShutdown() {}
  @Cron('0 * * * *') hourly() {}
  unused() {}
}
@Injectable()
export class Forgotten {}
@Module({ providers: [Service, { provide: 'NOW', useFactory: () => 1 }] })
export class AppModule {}
=== server/migrations/first.ts
export function up() {}
=== server/worker.ts
export default function work() {}
export function spare() {}
=== client/format.ts
export function elsewhere() {}
"#,
        expect![[r#"
            server/app.ts:9 Service.unused
            server/app.ts:12 Forgotten
            server/worker.ts:2 spare
        "#]],
    );
}
